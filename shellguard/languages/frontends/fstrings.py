"""Lets Python 3.11 parse the f-strings of later versions, such as `f'{row['name']}'`.

The agent's Python may be newer than the one that runs shellguard. Each field's expression is
packed into a name, which the front end unpacks and parses by itself.
"""

from __future__ import annotations

import re

_PREFIX = "_field_"
_STRING = r"""(?P<prefix>\b[a-zA-Z]{1,2})?(?P<quote>'{3}|"{3}|'|")"""
_IN_CODE = re.compile(rf"#.*|{_STRING}")
_IN_FIELD = re.compile(rf"#.*|{_STRING}|!=|[][(){{}}!:]")


def pack(code: str) -> str:
    fields: list[slice] = []
    at = 0
    while found := _IN_CODE.search(code, at):
        at = _skip_string(code, found, fields) if found["quote"] else found.end()
    pieces: list[str] = []
    at = 0
    for field in fields:
        expression = code[field].rstrip().removesuffix("=")
        pieces += (code[at : field.start], _PREFIX, expression.encode(errors="replace").hex())
        at = field.stop
    return "".join(pieces) + code[at:]


def unpack(name: str) -> str | None:
    """The expression in a name that `pack` made."""
    found = re.fullmatch(rf"{_PREFIX}((?:[0-9a-f]{{2}})+)", name)
    return f"({bytes.fromhex(found[1]).decode(errors='replace')}\n)" if found else None


def _skip_string(code: str, opening: re.Match[str], fields: list[slice]) -> int:
    """Where the string ends. The places of its fields' expressions are added to `fields`."""
    prefix, quote, at = (opening["prefix"] or "").lower(), opening["quote"], opening.end()
    has_fields = prefix in ("f", "rf", "fr")
    escapes = r"\\[^{]" if "r" in prefix else r"\\N\{|\\[^{]"
    marks = re.compile(rf"{escapes}|\{{\{{?|{quote}")
    while (found := marks.search(code, at)) and found[0] != quote:
        at = found.end()
        if found[0] == "{" and has_fields:
            fields.append(slice(at, at := _skip_expression(code, at)))
    return found.end() if found else len(code)


def _skip_expression(code: str, at: int) -> int:
    depth = 0
    while found := _IN_FIELD.search(code, at):
        if depth == 0 and found[0] in ("}", "!", ":"):
            return found.start()
        depth += (found[0] in ("(", "[", "{")) - (found[0] in (")", "]", "}"))
        at = _skip_string(code, found, []) if found["quote"] else found.end()
    return len(code)
