"""Variables and control flow.

Every assignment goes on a trail. A branch is run, undone along the trail, and joined with its
siblings, so it costs what it assigns rather than the size of all scopes.
"""

from __future__ import annotations

from shellguard.languages.objects import NONE, Items, Table, Tagged, Thing, is_number, merge, tag
from shellguard.model.values import ANY, NUMBER, widen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from shellguard.model.context import Context

    Variable = tuple["Scope", str]

CWD = "%cwd"
"""The working directory is a variable, so that branches join it like any other."""
MAX_PRECISE_WORK = 60_000
"""Nodes evaluated. Past them, loops are no longer unrolled and a repeated call is not run again."""
JUMPS = ("continue", "break", "return", "raise")
"""From the nearest landing place to the farthest."""
MAX_PASSES = 3
NODES_PER_STEP = 4
_BATCH = 256


class Scope:
    __slots__ = ("names", "parent", "is_open", "shared", "is_class")

    def __init__(self, parent: Scope | None, is_open: bool = False, is_class: bool = False) -> None:
        self.names: dict[str, Thing] = {}
        self.parent = parent
        self.is_open = is_open
        """Whether assigning a name that it lacks reaches the scope around it."""
        self.shared: tuple[str, ...] = ()
        self.is_class = is_class

    def find(self, name: str) -> Thing | None:
        scope: Scope | None = self
        while scope:
            if name in scope.names:
                return scope.names[name]
            scope = scope.parent
        return None

    def owner(self, name: str) -> Scope:
        """The scope that an assignment to `name` changes."""
        scope = self
        while scope.parent and name not in scope.names and (scope.is_open or name in scope.shared):
            scope = scope.parent
        return scope


class State:
    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        self.root = self.scope = Scope(None)
        self.jump: str | None = None
        """Set while code is skipped because of a return, break or continue."""
        self.branch = 0
        """Names the innermost piece of code that may not run; 0 outside all of them."""
        self.work = 0
        self._charged = 0
        self._branches = 0
        self._loosened = 0
        self._trail: list[tuple[Scope, str, Thing | None]] = []
        self._escape: int | None = None
        """Where the trail stood when some branch, but not all, first jumped away."""

    def spend(self, work: int) -> None:
        self.work += work
        if self.work - self._charged >= _BATCH:
            due, self._charged = self.work - self._charged, self.work
            self.ctx.step(due // NODES_PER_STEP)

    @property
    def is_precise(self) -> bool:
        return self.work < MAX_PRECISE_WORK

    def set(self, scope: Scope, name: str, thing: Thing) -> None:
        self._trail.append((scope, name, scope.names.get(name)))
        scope.names[name] = thing

    def loosen(self, container: Items | Table) -> None:
        """Note that a container's order or keys are no longer certain."""
        self._loosened += container.is_exact
        container.is_exact = False

    def within(self, scope: Scope, run: Callable[[], Thing]) -> Thing:
        outer, self.scope = self.scope, scope
        try:
            return run()
        finally:
            self.scope = outer

    def either(self, runs: Sequence[Callable[[], Thing]]) -> Thing:
        """Run each from the present state, and go on from any of them."""
        if len(runs) == 1:
            return runs[0]()
        mark, escape, branch = len(self._trail), self._escape, self.branch
        results, jumps = [], []
        ends: list[dict[Variable, Thing]] = []
        has_escaped = False
        for run in runs:
            self._branches += 1
            self.branch, self._escape = self._branches, None
            with self.ctx.branch():
                result = run()
            if not self.jump:
                results.append(result)
            has_escaped = has_escaped or bool(self.jump) or self._escape is not None
            jumps.append(self.jump)
            self.jump = None
            if self._escape is not None:
                self.weaken(self._escape)
            ends.append(self._undo(mark))
        self.branch = branch
        self._escape = mark if has_escaped and escape is None else escape
        self._join(ends, jumps)
        if runs and all(jumps):
            self.jump = next(kind for kind in JUMPS if kind in jumps)
        return merge(results)

    def maybe(self, run: Callable[[], Thing]) -> Thing:
        return self.either((run, tuple))

    def _undo(self, mark: int) -> dict[Variable, Thing]:
        end = {(scope, name): scope.names[name] for scope, name, _ in self._trail[mark:]}
        self.spend(len(end))
        while len(self._trail) > mark:
            scope, name, old = self._trail.pop()
            if old is None:
                del scope.names[name]
            else:
                scope.names[name] = old
        return end

    def _join(self, ends: list[dict[Variable, Thing]], jumps: list[str | None]) -> None:
        live: dict[Variable, list[Thing]] = {}
        gone: dict[Variable, list[Thing]] = {}
        for end, jump in zip(ends, jumps, strict=True):
            for variable, thing in end.items():
                (gone if jump else live).setdefault(variable, []).append(thing)
        count = jumps.count(None)
        for variable in {**gone, **live}:
            scope, name = variable
            things = live.get(variable, [])
            if len(things) < count and name in scope.names:
                things.append(scope.names[name])
            if variable in gone:
                # Left on the trail, for `catch` to find where the jump lands.
                self.set(scope, name, merge(gone[variable]))
            if things:
                self.spend(sum(map(len, things)) // 8)
                self.set(scope, name, merge(things))

    def mark(self) -> int:
        return len(self._trail)

    def weaken(self, mark: int) -> None:
        """Let each variable hold anything that it has held since `mark`."""
        history: dict[Variable, list[Thing]] = {}
        for scope, name, old in self._trail[mark:]:
            if old is not None:
                history.setdefault((scope, name), []).append(old)
        self.spend((len(self._trail) - mark) // 8)
        for (scope, name), things in history.items():
            self.set(scope, name, merge([*things, scope.names[name]]))

    def catch(self, kinds: tuple[str, ...], run: Callable[[], Thing]) -> Thing:
        """Run code at whose end jumps of these kinds land. Gives nothing if it jumped."""
        outer, self._escape = self._escape, None
        result = run()
        if self._escape is not None:
            self.weaken(self._escape)
            if self.jump not in (None, *kinds):
                self.jump = None  # the branch that escaped may have been the one to land here
        if outer is not None or "return" in kinds:
            self._escape = outer
        if self.jump in kinds:
            self.jump = None
            return ()
        return result

    def repeat(self, run: Callable[[], Thing]) -> Thing:
        """Run a loop's body any number of times, widening what it carries from turn to turn."""
        for turn in range(MAX_PASSES):
            mark, loosened = len(self._trail), self._loosened
            self.maybe(run)
            before = {(scope, name): old for scope, name, old in reversed(self._trail[mark:])}
            is_stable = loosened == self._loosened
            for (scope, name), old in before.items():
                if old is not None and _has_grown(old, new := scope.names[name]):
                    is_stable = False
                    self.set(scope, name, widened(old, new, turn > 0 or not self.is_precise))
            if is_stable or (turn and not self.is_precise):
                break
        return NONE


def _has_grown(old: Thing, new: Thing) -> bool:
    if ANY in old:
        new = tuple([one for one in new if not isinstance(one, str | int)])
    return any(not (NUMBER in old and is_number(one)) for one in set(new).difference(old))


def widened(old: Thing, new: Thing, is_final: bool = True) -> Thing:
    """`new`, made to cover what further turns may bring as well."""
    found: list[object] = [NUMBER if type(one) is int else one for one in new]
    if is_final:
        groups: dict[str, list[str]] = {}
        for one in merge((old, new)):
            if isinstance(one, Tagged):
                groups.setdefault(one.kind, []).append(one.text)
            elif isinstance(one, str):
                groups.setdefault("", []).append(one)
        for kind, group in groups.items():
            found += tag(kind, (widen(group),))
    return merge([tuple(found)]) or NONE
