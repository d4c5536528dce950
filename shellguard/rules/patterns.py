"""One pattern of a policy, taken apart. It knows the syntax, and nothing of the disk."""

from __future__ import annotations

from shellguard.model.record import Record


class Pattern(Record):
    """`anchor` is "/" (absolute), "~" (home), "." (the project root) or "" (a bare name)."""

    __slots__ = ("text", "origin", "anchor", "names", "is_negated", "is_folder")

    def __init__(self, text: str, origin: str) -> None:
        """Raises ValueError for a pattern that can mean nothing, or more than one thing."""
        self.text = text
        self.origin = origin
        self.is_negated = text.startswith("!")
        body = text.removeprefix("!")
        if not body.strip() or "\0" in body or "\n" in body:
            raise ValueError("is empty" if not body.strip() else "holds a control character")
        if body != body.strip():
            raise ValueError("starts or ends with a blank; remove it, or write it as [ ]")
        if body.startswith("$"):
            raise ValueError("starts with a variable, which is not expanded; use ~/ or a full path")
        if body.startswith("~") and body.partition("/")[0] != "~" and "/" in body:
            raise ValueError("names another user's home; write its full path")
        self.is_folder = body.endswith("/")
        first, *rest = body.rstrip("/").split("/")
        if first in ("", "~", "."):
            self.anchor = first or "/"
        elif first == "**" and len(rest) == 1:
            self.anchor = ""
        else:
            self.anchor = "." if rest or first == ".." else ""
            rest.insert(0, first)
        self.names = tuple([name for name in rest if name not in ("", ".")])
        if ".." in self.names[sum(name == ".." for name in self.names) :]:
            raise ValueError("has `..` in the middle; write the path that it leads to")
