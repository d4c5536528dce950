import shutil

import pytest

from shellguard.cli import main

pytestmark = pytest.mark.skipif(not shutil.which("jq"), reason="jq is not installed")

READ = 'command=$(jq -r .tool_input.command); [ "$command" ] || { echo bad >&2; exit 2; }\n'
DENY = (
    '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny",'
    ' "permissionDecisionReason": "no"}}'
)


def guard(project, script, **entry):
    project.write("guard.sh", f"#!/usr/bin/env bash\n{script}\n")
    project.hook(command='"$CLAUDE_PROJECT_DIR/guard.sh"', **entry)


@pytest.mark.parametrize("pattern", ["rm -rf", "a pattern that no probe hits"])
def test_a_jq_and_grep_guard_that_swallows_a_missing_jq(project, pattern):
    guard(
        project,
        "command=$(jq -r .tool_input.command 2>/dev/null)\n"
        f"if echo \"$command\" | grep -q '{pattern}'; then echo no >&2; exit 2; fi",
    )
    assert project.checks() == []
    assert project.checks("--probe") == ["bad-input", "missing-tool"]
    assert "without jq or grep on PATH" in project.findings[1]["problem"]


@pytest.mark.parametrize(
    ("denial", "checks"),
    [
        ("echo no >&2; exit 2", []),
        (f"echo '{DENY}'", []),
        ("echo no >&2; exit 1", ["wrong-exit"]),
        ("echo Blocked", ["wrong-exit"]),
        ("echo no; exit 2", ["reason-on-stdout"]),
        (f"echo checking; echo '{DENY}'", ["stray-json"]),
        ("""echo '{"permissionDecision": "deny"}'""", ["stray-json"]),
        ("""echo '{"decision": "deny"}'""", ["stray-json"]),
    ],
)
def test_ways_of_saying_no(project, denial, checks):
    guard(project, f"{READ}case $command in *--force*) {denial};; esac", onFailure=None)
    assert project.checks("--probe") == ["no-on-failure", *checks]


@pytest.mark.parametrize(
    ("script", "checks"),
    [
        (f"command -v jq >/dev/null || exit 0\n{READ}", ["missing-tool"]),
        (f"{READ}echo '{{\"debug\": 1}}' ok", ["stray-json"]),
        (f"{READ}echo '{{}}'", []),
        ("no-such-program", ["broken"]),
        ("sleep 30", ["broken"]),
    ],
)
def test_other_faults(project, script, checks):
    guard(project, script, timeout=1 if "sleep" in script else 10)
    assert project.checks("--probe") == checks


def test_a_silent_exit_1_is_no_fault_until_on_failure_makes_it_block(project):
    script = f"{READ}[[ $command = rm* ]] && exit 2"
    guard(project, script, onFailure=None)
    assert project.checks("--probe") == ["no-on-failure"]
    guard(project, script)
    assert project.checks("--probe") == ["broken"]


def test_a_tool_named_by_its_path_cannot_go_missing(project):
    guard(project, READ.replace("jq", shutil.which("jq")))
    assert project.checks("--probe") == []


@pytest.mark.parametrize("careless", ['eval "$command"', "eval echo $command"])
def test_the_samples_change_nothing_in_a_guard_that_evaluates_them(project, careless):
    project.write(".env", "MODE=prod")
    guard(project, f"{READ}{careless} >/dev/null 2>&1; exit 0")

    def files():
        return {path: path.is_file() and path.read_text() for path in project.root.rglob("*")}

    before = files()
    project.run("--probe")
    assert files() == before


def test_a_guard_of_file_tools_is_sent_their_calls(project):
    script = "case $(jq -r .tool_input.file_path) in *.env) echo no >&2; exit 2;; esac"
    guard(project, script, matcher="Edit|Write")
    assert project.checks("--probe") == ["bad-input", "missing-tool"]
    assert "Write of .env" in project.findings[1]["problem"]


def test_it_says_that_it_runs_hooks_and_runs_only_guards(project):
    project.hook("PostToolUse", command="touch ran", onFailure=None)
    status, _, err = project.run("--probe")
    assert (status, "runs the hooks" in err) == (0, True)
    assert not (project.root / "ran").exists()


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "copilot"])
def test_our_own_hook_passes(project, host):
    assert main(["init", "--host", host]) == 0
    log = project.home / ".local/state/shellguard/calls.jsonl"
    log.unlink(missing_ok=True)
    assert project.checks("--probe") == []
    assert not log.exists()
