"""Text to our own small Bash tree. The only layer that knows tree-sitter-bash."""

from __future__ import annotations

from shellguard.model.effects import Span, Unparsable
from shellguard.syntax.mask import Lexer
from shellguard.syntax.nodes import Command, Word


def parse(source: str, fixed: Span | None = None) -> Command:
    """Raises Unparsable or LimitReached. With `fixed`, every node has that span."""
    if "\0" in source:
        raise Unparsable("it holds a NUL character", None if fixed else source.index("\0"))
    return Lexer(source, fixed, -1).commands("")


def parse_text(source: str, fixed: Span) -> Word:
    """Text that Bash expands again as if in double quotes, such as an array's subscript."""
    return Lexer(source, fixed, 0).text()
