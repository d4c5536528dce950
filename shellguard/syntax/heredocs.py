"""Finds where a heredoc's body ends, by Bash's own rules."""

from __future__ import annotations

from shellguard.syntax.nodes import Literal, Redirect, Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellguard.syntax.words import WordLexer


class Heredoc:
    """A `<<` whose body begins after the next newline."""

    __slots__ = ("redirect", "delimiter", "is_quoted")

    def __init__(self, redirect: Redirect, spelled: str, lexer: WordLexer) -> None:
        self.redirect = redirect
        spelled = spelled.replace("\\\n", "")
        self.is_quoted = any(char in spelled for char in "'\"\\")
        texts = [part.text for part in redirect.target.parts if isinstance(part, Literal)]
        if len(texts) == len(redirect.target.parts):
            self.delimiter = "".join(texts)
        elif self.is_quoted:
            raise lexer.fail("a heredoc's delimiter mixes quotes and substitutions")
        else:
            self.delimiter = spelled
        redirect.target = Word([], "")

    def read_body(self, lexer: WordLexer, in_substitution: bool) -> None:
        source, start = lexer.source, lexer.at
        lines = []
        while lexer.at < len(source):
            line = self._next_line(lexer)
            if self.redirect.operator == "<<-" and line != self.delimiter:
                line = line.lstrip("\t")
            if line == self.delimiter:
                break
            rest = line[len(self.delimiter) :]
            if in_substitution and line.startswith(self.delimiter) and ")" in rest:
                # Bash lets `EOF)` end the body, and goes on from the parenthesis.
                lexer.at = source.rfind(rest, start, lexer.at)
                if lexer.at < 0:
                    raise lexer.fail("a line continuation follows a heredoc's delimiter", start)
                break
            lines.append(line)
        body = "\n".join([*lines, ""])
        if self.is_quoted:
            self.redirect.target = Word([Literal(body, True)], body)
        else:
            self.redirect.target = lexer.inner(body, start).text()

    def _next_line(self, lexer: WordLexer) -> str:
        source = lexer.source
        pieces: list[str] = []
        while True:
            end = source.find("\n", lexer.at)
            end = len(source) if end < 0 else end
            line = source[lexer.at : end]
            lexer.at = min(end + 1, len(source))
            backslashes = len(line) - len(line.rstrip("\\"))
            if self.is_quoted or backslashes % 2 == 0 or end == len(source):
                return "".join([*pieces, line])
            pieces.append(line[:-1])
