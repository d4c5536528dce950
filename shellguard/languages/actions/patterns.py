"""Regular expressions, which are run only on short known texts such as file names."""

from __future__ import annotations

from shellguard.languages.objects import EITHER, Function, Tagged, Thing, derived, merge, text_of
from shellguard.model.values import ANY, UNKNOWN, Text, is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from re import Pattern

    from shellguard.languages.calls import Call

MAX_SUBJECT = 120
MAX_REPEATS = 3
"""With no repeated group and this few repeats, matching cannot take long."""
_PLAIN_ESCAPES = "dDsSwWbntA"


def _compiled(call: Call, pattern: object, subject: Text) -> Pattern[str] | None:
    """The pattern, if it is quick and means the same in Python as in every other language."""
    text = text_of(pattern)
    if call.entry.get("delimited") and text[:1] == text[-1:]:
        text = text[1:-1]
    elif call.entry.get("delimited") or not isinstance(pattern, str | Tagged):
        return None
    if len(subject) > MAX_SUBJECT or len(text) > MAX_SUBJECT or not is_known(subject + text):
        return None
    bare = text.removeprefix("(?i)").replace("(?:", "(")
    if "\n" in subject.rstrip("\n") or sum(map(bare.count, "*+{?")) > MAX_REPEATS:
        return None
    if any(mark in bare for mark in (")*", ")+", "){", "(?", "[[", "[:", "--", "&&", "||", "~~")):
        return None
    if bare.count("(") > MAX_REPEATS:
        return None
    escapes = [piece[:1] for piece in bare.replace("\\z", "").split("\\")[1:]]
    if any(letter.isalnum() and letter not in _PLAIN_ESCAPES for letter in escapes):
        return None
    import re

    call.m.spend(8)
    try:
        return re.compile(text.replace("\\z", "\\Z"))
    except (re.error, OverflowError):
        return None


def compile_(call: Call) -> Thing:
    """(pattern, flags)."""
    return UNKNOWN if call[1] else call.texts(0)


def test(call: Call) -> Thing:
    """(text, pattern, flags): the match or None. `name` is the method of Python's to use."""
    if call[2] or len(call[0]) * len(call[1]) > MAX_SUBJECT:
        return derived(call[0])
    found: list[Thing] = []
    for subject in call.texts(0):
        for pattern in call[1]:
            if compiled := _compiled(call, pattern, subject):
                match = getattr(compiled, call.entry.get("name", "search"))(subject)
                found.append((Tagged("match", ANY),) if match else (None,))
            else:
                found.append(derived(call[0]))
    return merge(found) or EITHER


def substitute(call: Call) -> Thing:
    """(text, pattern, replacement): with the first match replaced, or all."""
    found: list[Thing] = []
    if len(call[0]) * len(call[1]) * len(call[2]) > MAX_SUBJECT:
        return derived(call[0])
    for subject in call.texts(0):
        for pattern in call[1]:
            compiled = _compiled(call, pattern, subject)
            for one in call[2]:
                new = text_of(one)
                if compiled is None or isinstance(one, Function) or "$" in new or "\\" in new:
                    found.append(derived(call[0]))
                else:
                    found.append((compiled.sub(new, subject, 1), compiled.sub(new, subject)))
    return merge(found) or derived(call[0])
