"""All the patterns as one trie over path names, so that a match costs the same for 10 or 1,000."""

from __future__ import annotations

from shellguard.model import globs
from shellguard.model.paths import DEPENDENCY_FOLDERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from shellguard.rules.patterns import Pattern


class Rule:
    """A pattern at its place in a policy. Within one layer, the last rule that matches decides."""

    __slots__ = ("pattern", "layer", "order")

    def __init__(self, pattern: Pattern, layer: int, order: int) -> None:
        self.pattern = pattern
        self.layer = layer
        self.order = order


class Node:
    __slots__ = ("exact", "wild", "deep", "anywhere", "repeats", "skips", "rules")

    def __init__(self, repeats: bool = False, skips: frozenset[str] = frozenset()) -> None:
        self.exact: dict[str, Node] = {}
        self.wild: dict[str, tuple[Callable[[str], bool], Node]] = {}
        self.deep: Node | None = None
        """Where `**` leads."""
        self.anywhere: Node | None = None
        """Where bare names hang: like `**`, but it stays out of dependency folders."""
        self.repeats = repeats
        self.skips = skips
        self.rules: list[Rule] = []

    def at(self, names: Sequence[str]) -> Node:
        """The node below this one for some literal names."""
        node = self
        for name in names:
            if name not in node.exact:
                node.exact[name] = Node()
            node = node.exact[name]
        return node

    def at_any_depth(self) -> Node:
        self.anywhere = self.anywhere or Node(True, DEPENDENCY_FOLDERS)
        return self.anywhere

    def matching(self, names: Sequence[str]) -> Node:
        """The node below this one for some globs."""
        node = self
        # As in gitignore, `a/**` is what is inside `a`, and not `a` itself.
        for name in [*names[:-1], "*"] if names and names[-1] == "**" else names:
            if name == "**":
                node.deep = node = node.deep or Node(True)
            elif (exact := globs.literal(name)) is not None:
                node = node.at([exact])
            else:
                node = node.wild.setdefault(name, (globs.matcher(name), Node()))[1]
        return node


def enter(node: Node, into: list[Node]) -> list[Node]:
    """Add a node to a position, with those that it leads to by matching no name."""
    if node not in into:
        into.append(node)
        for onward in (node.deep, node.anywhere):
            if onward:
                enter(onward, into)
    return into


def step(position: list[Node], name: str) -> list[Node]:
    """The nodes that are reached from `position` by one more name."""
    reached: list[Node] = []
    for node in position:
        if name in node.exact:
            enter(node.exact[name], reached)
        for accepts, onward in node.wild.values():
            if accepts(name):
                enter(onward, reached)
        if node.repeats and name not in node.skips:
            enter(node, reached)
    return reached


def deciding(position: list[Node], is_folder: Callable[[Pattern], bool]) -> Rule | None:
    """The rule that protects the path at `position`, if one does."""
    last: dict[int, Rule] = {}
    for node in position:
        for rule in node.rules:
            is_later = rule.layer not in last or last[rule.layer].order < rule.order
            if is_later and (not rule.pattern.is_folder or is_folder(rule.pattern)):
                last[rule.layer] = rule
    return next((last[key] for key in sorted(last) if not last[key].pattern.is_negated), None)
