"""The system tools where a value is unknown, a tree is large, or an expression is hostile."""

import pytest

UNKNOWN_VALUES = [
    ('cp notes.txt "$DEST"', "ask"),
    ('cp "$SOURCE" config/', "ask"),
    ('cp "$SOURCE" build/', "pass"),
    ("cp $ARGS", "ask"),
    ("cp notes.txt .env $FLAGS", "deny"),
    ('mv "build/$NAME.log" docs', "pass"),
    ("chmod $MODE .env", "deny"),
    ("chmod $MODE notes.txt", "pass"),
    ("sed $FLAGS s/a/b/ .env", "ask"),
    ('sed -i "s/$OLD/$NEW/" notes.txt', "pass"),
    ('sed -n "${FROM},${TO}p" .env', "pass"),
    ('sed -n "/$KEY/w .env" notes.txt', "deny"),
    ('sed -n "w $OUT" notes.txt', "ask"),
    ('find "$DIR" -name "*.tmp" -delete', "pass"),
    ('find "$DIR" -name "*.sql" -delete', "ask"),
    ('find src -name "$PATTERN" -delete', "pass"),
    ("find secrets -type f $ACTION", "ask"),
    ('grep -rl "$OLD" src | xargs sed -i s/a/b/', "pass"),
    ('grep -rl "$OLD" config | xargs sed -i s/a/b/', "ask"),
    ("./tool | xargs rm", "ask"),
    ("./tool | xargs -I{} rm build/{}", "pass"),
    ("./tool | sort | head -1 | xargs wc -l", "pass"),
    ("make && find . -type f -exec grep -q NAME {} \\; -exec sed -i 1d {} +", "pass"),
    ('make; [ -z "$(find src -name "*.new")" ] || rm .env', "deny"),
    ("sudo -u root tee -a .env", "deny"),
    ("su - deploy -c 'rm .env'", "deny"),
    ("vim .env", "deny"),
    ("view .env", "pass"),
    ("vim -es -c 'call delete(\".env\")' -c q", "ask"),
    ("tmux new -d 'sleep 1' \\; send-keys 'rm .env' C-m", "deny"),
    ('tmux send-keys "it\'s prose (not Bash" Enter', "pass"),
    ("find / -maxdepth 3 -size +1G -name '*.iso' | xargs ls", "pass"),
]


@pytest.mark.parametrize(("command", "decision"), UNKNOWN_VALUES)
def test_verdict(command, decision, world):
    assert world.check(command).decision == decision


@pytest.mark.parametrize(
    "pattern", ["(a+)+$", "(a|aa)*b", "(a*)*\\1b", "a.*a.*a.*a.*a.*a.*b", "a?" * 40 + "a" * 40]
)
def test_an_expression_that_would_backtrack_leaves_the_match_in_doubt(pattern, scratch):
    scratch.write("lists/long", "a" * 200 + "!\n")
    assert scratch.changes(f"grep -lE '{pattern}' lists/long | xargs rm") == ["lists/…long"]


def test_a_large_tree_is_merged_without_reaching_protected_files(scratch):
    for number in range(600):
        scratch.write(f"assets/set {number % 3}/image {number}.png", "old")
    scratch.write("node_modules/package/index.js")
    for command in (
        "find . -iname '*.png' -exec rm {} +",
        "find . -name '*.png' -print0 | xargs -0 chmod 644",
        "grep -rl old assets | xargs -d '\\n' sed -i s/old/new/",
        "find . -name node_modules -prune -exec rm -rf {} +",
    ):
        assert scratch.check(command).decision == "pass", command
    assert scratch.check("grep -rlZ old . | xargs -0 sed -i s/old/new/").decision == "deny"


@pytest.mark.parametrize(
    ("command", "reads"),
    [
        ("rg MODE", ["."]),
        ("echo x | rg MODE", []),
        ("rg --files secrets", []),
        ("find secrets -name '*.key' -exec cat {} +", ["secrets/api.key"]),
        ("sed -f notes.txt .env", [".env", "notes.txt"]),
    ],
)
def test_reads(command, reads, world):
    targets = {read.target.removesuffix("/.") for read in world.analyze(command).reads}
    assert sorted(map(world.short, targets)) == reads


@pytest.mark.parametrize(
    "command", ["install -S notes.txt {}", "uv run --new a --newer b --newest rm {}"]
)
def test_each_reading_of_a_doubtful_option_counts(world, command):
    assert world.check(command.format(".env")).decision == "deny"
    assert world.check(command.format("README.md")).decision == "pass"
