"""Codex CLI. It ignores `ask`, and takes exit status 2 as a block only with text on stderr."""

from __future__ import annotations

from shellguard.hosts import Host


class Codex(Host):
    name = "codex"
    shell_tools = ("Bash",)
    patch_tools = ("apply_patch",)


HOST = Codex()
