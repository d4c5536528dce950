"""Loops. One over a known list is unrolled; any other runs until its state stops growing."""

from __future__ import annotations

from shellguard.model.values import ANY, WORDS, Text, is_known, join
from shellguard.shell.state import Outcome, State, either

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from shellguard.shell.interpreter import Shell
    from shellguard.syntax import nodes

MAX_UNROLLED = 512
"""Turns of all the nested `for` loops together that are followed one by one."""


class Loop:
    """Where `break` and `continue` leave their states."""

    __slots__ = ("broken", "continued")

    def __init__(self) -> None:
        self.broken: State | None = None
        self.continued: State | None = None


def run_while(shell: Shell, node: nodes.While, state: State) -> Outcome:
    def turn(head: State) -> tuple[State | None, State | None]:
        tested = shell.run(node.condition, head)
        return shell.maybe(node.body, tested.success).onward(), tested.otherwise()

    return _repeat(shell, turn, state)


def _repeat(
    shell: Shell, turn: Callable[[State], tuple[State | None, State | None]], head: State
) -> Outcome:
    """Run a loop to its fixed point. `turn` gives the states that go round, and that leave."""
    loop = Loop()
    shell.loops.append(loop)
    count = 0
    printed = head
    while True:
        again, leaving = turn(head)
        loop.broken = either(loop.broken, leaving)
        again = either(again, loop.continued)
        if again is None:
            break
        printed = printed.join(head.with_output(again.output))
        wider = head.widen(again, count)
        # A second turn is always needed: it sees the files that the first one made.
        if wider is head and count:
            break
        head, count = wider, count + 1
    shell.loops.pop()
    # What a loop prints counts as a listing: each turn's lines are one alternative.
    after = loop.broken and loop.broken.join(loop.broken.with_output(printed.output))
    if after is None:
        shell.exited = either(shell.exited, head)  # Only a signal ends it, and traps run then.
    return Outcome(after, after)


def run_for(shell: Shell, node: nodes.For, state: State) -> Outcome:
    expander = shell.expander(state)
    rows = expander.fields(node.words)
    state = expander.state

    def bind(head: State, value: tuple[Text, ...]) -> State:
        expander.state = head
        expander.assign(node.name, value)
        return expander.state

    items = [item for row in rows for item in row]
    if len(rows) > 1 or shell.unrolled * len(items) > MAX_UNROLLED or not all(map(is_known, items)):
        value = join(item.replace(WORDS, ANY) for item in items)
        if not value:
            return Outcome(state)
        return _repeat(shell, lambda h: (shell.maybe(node.body, bind(h, value)).onward(), h), state)
    loop = Loop()
    shell.loops.append(loop)
    outer, shell.unrolled = shell.unrolled, shell.unrolled * max(len(items), 1)
    head: State | None = state
    for item in items:
        if head is not None:
            loop.continued = None
            with shell.ctx.branch() as branch:
                head = shell.run(node.body, bind(head, (item,))).onward()
                if not (loop.continued or loop.broken):
                    branch.confirm()
            head = either(head, loop.continued)
    shell.unrolled = outer
    shell.loops.pop()
    after = either(head, loop.broken)
    return Outcome(after, after)
