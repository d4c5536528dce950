"""The IR that every front end produces. A node is a tuple, and every node has a value.

("constant", atom)                 a text, an integer, a boolean or None
("name", name)                     a variable; failing that, something of the library's
("symbol", name)                   something of the library's, whatever the variables are
("concat", parts)
("list", items)                    an item may be ("spread", node)
("map", [(key, value), ...])       a key of None spreads the value
("attribute", owner, name)
("index", owner, key)
("call", callee, args, keywords)   keywords are (name, node); a name of None spreads
("operator", sign, left, right)
("not", operand)  ("and", left, right)  ("or", left, right)
("assign", target, value)          to a name, global, attribute, index, list, map or default
("declare", target, value)         the same, but names are new in the innermost scope
("global", name)                   a variable of the outermost scope
("default", target, node)          a target, and what it gets in place of nothing
("once", node)                     evaluated the first time only, as a default list is in Python
("share", names)                   assigning these names reaches outside the function
("block", nodes)  ("scope", node)
("if", test, then, otherwise)
("each", target, source, body)     gives the list of the body's values
("while", test, body)
("breakable", body)                code that `break` leaves
("try", body, handlers, finally)
("function", parameters, body, is_open)   parameters are targets, ("spread", target) or
                                   ("keywords", target); an open function assigns outer names
("class", bases, body)
("jump", kind, value)              "return", "break", "continue" or "raise"
("yield", value)
("other", nodes)                   anything else: the parts run, and the value is unknown
"""

from __future__ import annotations

from shellguard.model.values import ANY, NUMBER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    Node = tuple[Any, ...]

NOTHING: Node = ("constant", None)
SOMETHING: Node = ("constant", ANY)
SOME_NUMBER: Node = ("constant", NUMBER)
TRUE: Node = ("constant", True)
SKIP: Node = ("jump", "continue", NOTHING)


def call(name: str, *args: Node) -> Node:
    """A call to the library. Names that start with `%` stand for a language's syntax."""
    return ("call", ("symbol", name), args, ())


def method(owner: Node, name: str, *args: Node) -> Node:
    return ("call", ("attribute", owner, name), args, ())


def integer(text: str) -> Node:
    """A number's literal. Only small plain integers are worth knowing."""
    is_plain = text.isascii() and text.isdigit() and len(text) < 10
    return ("constant", int(text)) if is_plain and (text == "0" or text[0] != "0") else SOME_NUMBER


def perhaps(node: Node) -> Node:
    return ("if", SOMETHING, node, NOTHING)


def counted_loop(start: Node, test: Node, update: Node, body: Node) -> Node:
    """`for (start; test; update)`. The update runs after `continue` too."""
    return (
        "block",
        [start, ("while", SOMETHING if test == NOTHING else test, ("try", body, [], update))],
    )


def aliased_loop(target: Node, source: Node, body: Node, original: Node) -> Node:
    """A loop whose variable is the item itself, so that assigning it changes the list."""
    if not _assigns(body, target):
        return ("each", target, source, body)
    changed = ("name", "%changed")
    loop: Node = ("each", target, source, ("try", body, [], call("%push", changed, target)))
    return ("block", [("declare", changed, ("list", [])), loop, call("%refill", original, changed)])


def _assigns(node: object, target: Node) -> bool:
    if not isinstance(node, tuple | list):
        return False
    return tuple(node[:2]) == ("assign", target) or any(_assigns(part, target) for part in node)


def choice(subject: Node, cases: Sequence[tuple[Sequence[Node] | None, Node]]) -> Node:
    """The body of the first case that lists the subject, or a pattern for it. None is a default."""
    held = ("name", "%subject")
    result = next((body for values, body in cases if values is None), NOTHING)
    for values, body in reversed(cases):
        result = result if values is None else ("if", _is_among(held, values), body, result)
    return ("block", [("declare", held, subject), result])


def switch(subject: Node, cases: Sequence[tuple[Sequence[Node] | None, Node]]) -> Node:
    """As `choice`, but a case runs on into the next until a `break`."""
    held, entered = ("name", "%subject"), ("name", "%entered")
    nodes: list[Node] = [("declare", held, subject), ("declare", entered, ("constant", False))]
    for count, (values, body) in enumerate(cases, 1):
        # Whatever reaches a default at the end runs it.
        test = _is_among(held, values) if values else TRUE if count == len(cases) else SOMETHING
        run = ("block", [("assign", entered, TRUE), body])
        nodes.append(("if", ("or", entered, test), run, NOTHING))
    return ("scope", ("breakable", ("block", nodes)))


def _is_among(subject: Node, values: Sequence[Node]) -> Node:
    test: Node = ("constant", False)
    for value in reversed(values):
        if value[:2] == call("%pattern")[:2]:
            test = ("or", call("%matches", subject, value), test)
        else:
            test = ("or", ("operator", "==", subject, value), test)
    return test
