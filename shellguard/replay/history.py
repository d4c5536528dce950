"""Bash and zsh history files, and what the `history` builtin prints."""

from __future__ import annotations

import re
import shutil
from collections.abc import Iterable, Iterator, Sequence

from shellguard.programs import grammar
from shellguard.replay.records import Call, Problem
from shellguard.shell import builtins

_BASH_TIME = re.compile(r"#\d{9,}\s*$")
_ZSH_TIME = re.compile(r": *\d+:\d+;")
_ZSH_CUT = re.compile(r": \d{5,}(:\d*)?$")
_NUMBER = re.compile(r" *\d+\*? +(\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d)? +)?")
_NAME = re.compile(r"history|histfile", re.IGNORECASE)
_SHELL_WORD = re.compile(r"[A-Za-z_]\w*=\S*|(\.{0,2}|~)/\S+|for|if|while|case|time")
_ZSH_BYTE = re.compile(rb"\x83(.)", re.DOTALL)


def recognise(name: str, head: Sequence[str]) -> str | None:
    """Which shell's history begins with these lines: "bash", "zsh" or None."""
    if any(map(_ZSH_TIME.match, head)):
        return "zsh"
    if _NAME.search(name):
        return "zsh" if re.search("zsh|zhistory|histfile", name) else "bash"
    if any(map(_BASH_TIME.match, head)):
        return "bash"
    # Plain history has no mark of its own, so most of its lines must start with a command.
    lines = [_NUMBER.sub("", line, 1) if _is_numbered(head) else line for line in head]
    words = [line.split()[0] for line in lines if line.strip() and not line.startswith("#")]
    return "bash" if 2 * sum(map(_is_command, words)) > len(words) else None


def _is_numbered(head: Sequence[str]) -> bool:
    return 2 * sum(bool(_NUMBER.match(line)) for line in head) > len(head)


def _is_command(word: str) -> bool:
    is_shell = _SHELL_WORD.fullmatch(word) or builtins.find(word)
    return bool(is_shell or grammar.find(word) or shutil.which(word))


def parse_bash(lines: Iterable[tuple[int, str]], head: Sequence[str]) -> Iterator[Call]:
    """A command is one line, or, as Bash reads it, all the lines between two marks."""
    is_numbered = _is_numbered(head)
    start, parts, is_marked = 0, list[str](), False
    for number, line in lines:
        mark = _NUMBER.match(line) if is_numbered else _BASH_TIME.match(line)
        if parts and (mark or not (is_marked or parts[-1].endswith("\\\n"))):
            yield Call(start, "".join(parts).rstrip("\n"))
            parts.clear()
        if mark:
            is_marked, line = True, line[mark.end() :]
        if parts or line.strip():
            start = start if parts else number
            parts.append(line)
    if parts:
        yield Call(start, "".join(parts).rstrip("\n"))


def parse_zsh(lines: Iterable[tuple[int, str]]) -> Iterator[Call | Problem]:
    """zsh writes a backslash before each newline within a command."""
    start, parts = 0, list[str]()
    for number, line in lines:
        line = _unmetafy(line.removesuffix("\n"))
        if not parts:
            start, mark = number, _ZSH_TIME.match(line)
            if _ZSH_CUT.match(line):
                yield Problem(number, "the entry is cut short")
                continue
            line = line[mark.end() :] if mark else line
        parts.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            if (command := "\n".join(parts)).strip():
                yield Call(start, command)
            parts.clear()
    if parts:
        yield Problem(start, "the entry is cut short")


def _unmetafy(line: str) -> str:
    """zsh stores the bytes that it uses itself as 0x83 and then the byte with one bit flipped."""
    if line.isascii():
        return line
    stored = line.encode(errors="surrogateescape")
    try:
        return _ZSH_BYTE.sub(lambda byte: bytes([byte[1][0] ^ 0x20]), stored).decode()
    except UnicodeDecodeError:  # as in `Ã`, saved by an editor
        return line
