"""The hook as settings hold it: a command that blocks unless shellguard itself answers."""

from __future__ import annotations

import importlib.util
import json
import os
import re
import shlex
import sys
from typing import Any

import shellguard
from shellguard import server
from shellguard.denials import FAILED
from shellguard.wiring.layouts import CODEX, COPILOT, Layout
from shellguard.wiring.settings import Hook

TIMEOUT = 10
"""Seconds that the host waits. The hook's own deadline is shorter."""

_BROKEN = (
    f"{FAILED} it is missing, crashed or was killed, so nothing ran. Tell the user, who can"
    " reinstall it and run shellguard doctor in a terminal outside the agent."
)
_NOT_INSTALLED = (
    f"{FAILED} this project needs it, and it is not on the PATH or did not finish, so nothing ran."
    " Tell the user, who can install the shellguard-hook package (with uv tool or pipx) and run"
    " shellguard doctor in a terminal outside the agent."
)
_ANY_SHELL = "/bin/sh -c "
_ON_PATH = "command -v shellguard >/dev/null && PYTHONPATH= shellguard"
_PYTHON = re.compile(r"python[\d.]*t?")
_WORD = re.compile(r"""(?:'[^']*'|"[^"]*"|[^\s;&|(){}'"])+""")


def argv() -> list[str]:
    """How this installation starts, with nothing taken from the PATH or the working directory."""
    package = os.path.dirname(os.path.abspath(shellguard.__file__))
    specs = map(importlib.util.find_spec, ("tree_sitter", "tree_sitter_bash"))
    folders = {os.path.dirname(os.path.dirname(s.origin)) for s in specs if s and s.origin}
    elsewhere = sorted(folders - {os.path.dirname(package)})
    return [sys.executable, "-I", "-S", f"{package}/launch.py", *elsewhere]


def command(layout: Layout, *, is_portable: bool = False) -> str:
    """A portable command finds shellguard on the PATH, so that it can be committed."""
    if is_portable:
        start = _ON_PATH
    else:
        python, _, _, script, *_ = words = [_quote(word) for word in argv()]
        # An empty script would exit 0, which no host can tell from a pass.
        start = f"test -x {python} && test -s {script} && {' '.join(words)}"
    message = _NOT_INSTALLED if is_portable else _BROKEN
    complain = f'echo "{message}" >&2'
    if layout is COPILOT:
        reply = json.dumps({"permissionDecision": "deny", "permissionDecisionReason": message})
        complain = f"echo {shlex.quote(reply)}; {complain}"
    outcomes = f"0) ;; 2) exit 2;; *) {complain}; exit 2;;"
    text = f"{start} hook --host {layout.name}; case $? in {outcomes} esac"
    # Codex gives the command to the user's own shell, which may be fish.
    return _ANY_SHELL + shlex.quote(text) if layout is CODEX else text


def _quote(word: str) -> str:
    """Hosts fill in `$NAME` before the shell sees the command, whatever the quotes."""
    return shlex.quote(word).replace("$", "$''")


def command_hook(layout: Layout, *, is_portable: bool = False) -> dict[str, Any]:
    entry = {"type": "command", layout.command_key: command(layout, is_portable=is_portable)}
    return entry | _limits(layout)


def resident_hook(layout: Layout) -> dict[str, Any]:
    arguments = {name: f"${{{name}}}" for name in server.FIELDS}
    entry = {"type": "mcp_tool", "server": server.NAME, "tool": server.TOOL, "input": arguments}
    return entry | _limits(layout)


def resident_server() -> dict[str, Any]:
    python, *args = argv()
    return {"type": "stdio", "command": python, "args": [*args, "serve"]}


def _limits(layout: Layout) -> dict[str, Any]:
    limits: dict[str, Any] = {layout.timeout_key: TIMEOUT * layout.timeout_unit}
    return limits | {"onFailure": "block"} if layout.has_on_failure else limits


def is_resident(hook: Hook) -> bool:
    return hook.kind == "mcp_tool" and hook.entry.get("server") == server.NAME


def is_portable(hook: Hook) -> bool:
    return _ON_PATH in hook.command


def is_installed(hook: Hook) -> bool:
    """Whether `init` wrote this hook."""
    is_launcher = f" hook --host {hook.layout.name}; case $? in " in hook.command
    return hook.event == hook.layout.event and (
        is_resident(hook) or (is_launcher and FAILED in hook.command)
    )


def runs_shellguard(hook: Hook) -> bool:
    """Whether this is shellguard's hook, be it written by `init` or by hand."""
    return is_installed(hook) or (hook.event == hook.layout.event and bool(parts(shell_form(hook))))


def shell_form(hook: Hook) -> str:
    """The hook as one command for `sh`."""
    if isinstance(args := hook.entry.get("args"), list):
        return shlex.join(map(str, [hook.command, *args]))
    words = _WORD.findall(hook.command)
    is_wrapped = hook.command.startswith(_ANY_SHELL) and len(words) == 3
    return shlex.split(words[2])[0] if is_wrapped else hook.command


def parts(text: str) -> dict[str, str]:
    """The words of a command that start shellguard, as spelled: "program", and maybe "script"."""
    words: list[str] = _WORD.findall(text)
    end = next((at for at, word in enumerate(words) if word in ("hook", "serve")), 0)
    found: dict[str, str] = {}
    for word in reversed(words[:end]):
        path = word.strip("'\"")
        if path.endswith("shellguard/launch.py"):
            found["script"] = word
        elif os.path.basename(path) == "shellguard" and "-m" not in words[:end]:
            return {"program": word}
        elif _PYTHON.fullmatch(os.path.basename(path)):
            return {"program": word, **found} if found or words[end - 1] == "shellguard" else {}
    return {}


def substitute(text: str, word: str, path: str) -> str:
    """The command with `path` wherever `word` is."""
    return _WORD.sub(lambda match: shlex.quote(path) if match[0] == word else match[0], text)
