import pytest

HTTP = {"type": "http", "command": None, "url": "http://localhost/check"}
MCP = {"type": "mcp_tool", "command": None, "server": "g", "tool": "check"}
GEMINI = {"file": ".gemini/settings.json", "event": "BeforeTool", "matcher": "", "onFailure": None}
WRAPPED = "/opt/hook || { echo no >&2; exit 2; }"


@pytest.mark.parametrize(
    ("change", "checks"),
    [
        ({}, []),
        ({"onFailure": None}, ["no-on-failure"]),
        ({"onFailure": "continue"}, ["no-on-failure"]),
        ({"onFailure": None, "event": "UserPromptSubmit"}, ["no-on-failure"]),
        ({"onFailure": None, "event": "Stop", "timeout": None}, []),
        (HTTP, []),
        ({**HTTP, "onFailure": None}, ["no-on-failure"]),
        ({**MCP, "onFailure": None, "timeout": None}, ["no-on-failure", "no-timeout"]),
        ({"type": "prompt", "prompt": "Safe?", "command": None, "onFailure": None}, []),
        ({"timeout": 60}, []),
        ({"timeout": 5000}, ["long-timeout"]),
        ({"timeout": "5"}, ["invalid-settings", "no-timeout"]),
        ({"async": True}, ["async"]),
        ({"async": False}, []),
        ({"matcher": "bash"}, ["matcher-case"]),
        ({"matcher": "Edit|Write|mcp__.*"}, []),
        ({"event": "PreTooluse"}, ["unknown-event"]),
        ({"file": ".codex/hooks.json", "onFailure": None}, ["no-on-failure"]),
        ({**GEMINI, "timeout": 10000}, ["no-on-failure"]),
        ({**GEMINI, "timeout": 10000, "command": WRAPPED}, []),
        ({**GEMINI, "timeout": 10, "command": WRAPPED}, ["short-timeout"]),
        ({"command": "python3", "args": ["hooks/a.py"]}, ["relative-path"]),
        ({"command": "python3", "args": ["${CLAUDE_PROJECT_DIR}/hooks/a.py"]}, []),
    ],
)
def test_a_guards_settings(project, change, checks):
    project.hook(**change)
    assert project.checks() == checks


@pytest.mark.parametrize(
    ("command", "is_relative"),
    [
        (".claude/hooks/guard.sh", True),
        ("./guard", True),
        ("A=1 bin/guard --strict", True),
        ("python3 guard.py", True),
        ("uv run .claude/hooks/guard.py", True),
        ("cat | timeout 5 ./guard", True),
        ("bash -c 'node hooks/guard.mjs'", True),
        ('"$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh', False),
        ('cd "$CLAUDE_PROJECT_DIR" && ./guard.sh', False),
        ('python3 "$(git rev-parse --show-toplevel)/guard.py"', False),
        ("~/bin/guard.sh", False),
        ("guard --strict", False),
        ("jq -r .tool_input.command | grep -q deploy.sh && exit 2", False),
    ],
)
def test_relative_paths(project, command, is_relative):
    project.hook(command=command)
    assert project.checks() == ["relative-path"] * is_relative


@pytest.mark.parametrize(
    ("event", "script", "is_guard"),
    [
        ("PostToolUse", "grep -q 'rm -rf' && exit 2", True),
        ("PostToolUse", "ruff check || { echo Blocked >&2; exit 2; }", True),
        ("PostToolUse", """echo '{"permissionDecision": "deny"}'""", True),
        ("SessionStart", "[ -f ok ] || exit 2", True),
        ("PermissionRequest", "grep -q sudo && exit 2", True),
        ("PostToolUse", "/opt/block-secrets", True),
        ("PostToolUse", "jq -r .tool_input.file_path | xargs prettier --write", False),
        ("PostToolUse", "ruff check >&2 || exit 2", False),
        ("PostToolUse", "cat >> ~/blocked.log", False),
        ("Notification", "notify-send 'Claude is blocked'", False),
        ("PermissionRequest", """echo '{"decision": {"behavior": "deny"}}'""", False),
        ("Stop", "make test || exit 2", False),
    ],
)
def test_guards_on_events_that_cannot_block(project, event, script, is_guard):
    project.hook(event, command=script, onFailure=None, timeout=None)
    assert project.checks() == ["cannot-block"] * is_guard


def test_a_script_is_read_to_tell_whether_it_guards(project):
    project.write("after.py", "import sys\nif 'sudo' in sys.stdin.read():\n    sys.exit(2)\n")
    project.hook("PostToolUse", command='python3 "$CLAUDE_PROJECT_DIR/after.py"', onFailure=None)
    assert project.checks() == ["cannot-block"]


def test_all_settings_that_apply_are_found(project, monkeypatch):
    files = [
        project.system / "etc/claude-code/managed-settings.json",
        project.root / ".claude/settings.local.json",
        project.home / ".claude/settings.json",
        project.home / ".codex/hooks.json",
    ]
    for file in files:
        project.hook(file=file, timeout=None)
    monkeypatch.chdir(project.write("src/a", "").parent)
    project.checks()
    assert {finding["file"] for finding in project.findings} >= set(map(str, files[1:]))
    assert project.checks(files[0]) == ["no-timeout"]


def test_the_strongest_file_decides_whether_hooks_are_off(project):
    project.write(".claude/settings.json", {"disableAllHooks": True})
    assert project.checks() == ["hooks-disabled"]
    project.write(".claude/settings.local.json", {"disableAllHooks": False})
    assert project.checks() == []


def test_an_unreadable_file_is_status_2_and_the_rest_is_still_judged(project):
    files = [project.write("bad.json", '{"a": 1,}'), "missing.json", project.hook(timeout=None)]
    status, out, err = project.run(*files)
    assert status == 2
    assert "no-timeout" in out
    assert "bad.json: it is not valid JSON" in err
    assert "missing.json: there is no such file" in err


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_without_probe_nothing_runs_and_text_stays_text(project, flags):
    project.hook(command="API_TOKEN=hunter2 touch ran '\x1b[2J'", timeout=None)
    _, out, _ = project.run(*flags)
    assert "touch ran" in out
    assert "hunter2" not in out
    assert "\x1b" not in out
    assert not (project.root / "ran").exists()
