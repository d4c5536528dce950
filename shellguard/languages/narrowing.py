"""What an undecided test tells each of its branches about a variable."""

from __future__ import annotations

from shellguard.languages import operators
from shellguard.languages.objects import Tagged

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellguard.languages.evaluator import Machine
    from shellguard.languages.ir import Node


def sort(m: Machine, test: Node) -> tuple[str, dict[object, bool | None]]:
    """The variable that a test is about, and how the test goes for each text that it holds.

    After `name = names[i]`, `if name.endswith(".tmp")` leaves only those names in the branch.
    """
    name = _subject(test)
    scope = m.scope.owner(name)
    whole = scope.names.get(name, ())
    truths = {}
    if len(whole) > 1 and all(isinstance(one, str | Tagged) for one in whole):
        for one in whole:
            scope.names[name] = (one,)
            truths[one] = operators.truth(m, m.evaluate(test))
        scope.names[name] = whole
    return name, truths


def _subject(test: Node) -> str:
    """The variable whose method or value a simple test looks at; "" if there is none."""
    match test:
        case ("name", name):
            return str(name)
        case ("call", ("symbol", _), [inner, *_], _) | ("call", ("attribute", inner, _), _, _):
            return _subject(inner)
        case ("not" | "attribute" | "and" | "or", inner, *_) | ("operator", _, inner, _):
            return _subject(inner)
    return ""
