"""Runs the IR on things. Calls are left to `calls`, and the insides of objects to `members`."""

from __future__ import annotations

from shellguard.languages import calls, classes, frontends, library, members, narrowing, operators
from shellguard.languages.objects import (
    EITHER,
    NONE,
    File,
    Function,
    Items,
    Symbol,
    Table,
    Thing,
    Walk,
    as_keywords,
    derived,
    merge,
    texts,
)
from shellguard.languages.state import CWD, JUMPS, MAX_PASSES, Scope, State
from shellguard.model.values import (
    NUMBER,
    UNKNOWN,
    Stream,
    Text,
    Value,
    concat,
    is_known,
    join,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from shellguard.languages.ir import Node
    from shellguard.model.context import Context


class Machine(State):
    """One run of an interpreter."""

    def __init__(self, ctx: Context, language: str, argv: Sequence[Text]) -> None:
        super().__init__(ctx)
        self.language = language
        self.library = library.find("javascript" if language == "typescript" else language)
        self.argv = list(argv) or ["-"]
        self.root.names[CWD] = (ctx.cwd,)
        if self.library.traits.get("implicit_self"):
            self.root.names["this"] = (Table({}, "object", born=0),)
        self.environment = Table({}, "environment", born=0)
        self.stdout = File(())
        self.frames: list[calls.Frame] = []
        self.answers: dict[object, Thing] = {}
        """What is worked out once: modules, `sys.argv`, and calls after precision runs out."""
        self.stored: dict[Text, Stream] = {}
        """Files from before the command that were read, by their path and by their text."""
        self.scripts: set[Scope] = set()
        """The outermost scopes of modules that were on disk before the command."""
        self.starred: list[str] = []
        """Modules whose names were all imported."""
        self.pipes: list[Callable[[], object]] = []
        """Programs that wait for all that is written to them."""
        self.entered: set[int] = set()
        """The bodies of the functions that have run, by identity."""
        self._deferred: dict[object, Callable[[], Thing]] = {}

    def run(self, code: Text) -> Stream | None:
        self.execute(code)
        for run in list(self._deferred.values()):
            self.maybe(run)
        for finish in self.pipes:
            finish()
        return Stream(self._printed) if self.stdout.pieces else None

    def defer(self, functions: Thing, run: Callable[[], Thing], if_unused: bool = False) -> None:
        """Run a callback again at the end, when the variables that it sees may have changed."""
        found = [one for one in functions if isinstance(one, Function)]
        if key := tuple((id(one.node[1]), one.receiver) for one in found):
            self._deferred[key] = lambda: () if if_unused and key[0][0] in self.entered else run()

    def execute(self, code: Text) -> Thing:
        self.ctx.step(len(code) // 32)
        node = frontends.lower(self.language, code)
        return self.catch(JUMPS, lambda: self.evaluate(node))

    def _printed(self) -> Value:
        pieces = self.stdout.pieces
        if self.stdout.is_exact:
            return self.stdout.finish()
        if all(text.endswith("\n") for piece in pieces for text in piece):
            return join(["", *(text for piece in pieces for text in piece)])
        return derived(*pieces)

    def places(self) -> list[Context]:
        """A context for each directory that the code may be in."""
        ctx = self.ctx
        return [
            ctx if cwd == ctx.cwd else ctx.derive(cwd=cwd) for cwd in texts(self.root.names[CWD])
        ]

    def variable(self, name: Text) -> Thing:
        """An environment variable."""
        return members.index(self, (self.environment,), (name,))

    def field(self, name: str) -> str:
        """Where an instance keeps the field that `name` reads."""
        return f"@{name}" if self.library.traits.get("implicit_self") else name

    def call_table(self, table: Table, args: list[Thing], keywords: calls.Keywords) -> Thing:
        """Make an instance of a class, or call an instance. Gives nothing if it is neither."""
        if table.kind == "class":
            return classes.construct(self, table, args, keywords)
        function = classes.method(table, "__call__")
        return function and (calls.call(self, function, args, keywords) or NONE)

    def evaluate(self, node: Node) -> Thing:
        self.spend(1)
        thing: Thing = _EVALUATORS[node[0]](self, *node[1:])
        return thing or NONE

    def new_list(self, items: list[Thing], is_exact: bool = True) -> Thing:
        self.spend(len(items) // 8)
        return (Items(items, is_exact, self.branch),)

    def concat(self, parts: Sequence[Thing]) -> Value:
        value = concat(*map(texts, parts))
        self.spend(len(value) + sum(map(len, value)) // 2048)
        return value

    def spread(self, nodes: Sequence[Node]) -> tuple[list[Thing], bool]:
        """The items of a list or an argument list, and whether their places are certain."""
        items: list[Thing] = []
        is_exact = True
        for node in nodes:
            if node[0] == "spread":
                inner, is_inner_exact = members.elements(self, self.evaluate(node[1]))
                items += inner
                is_exact = is_exact and is_inner_exact
            else:
                items.append(self.evaluate(node))
        return items, is_exact

    def bind(self, target: Node, thing: Thing, is_new: bool = False) -> None:
        """Assign to a target. `thing` is empty for an argument that was left out."""
        match target:
            case ("default", inner, node):
                given = tuple([one for one in thing if one is not None])
                may_lack = not thing or len(given) < len(thing)
                self.bind(inner, merge((given, self.evaluate(node))) if may_lack else thing, is_new)
            case ("name", name):
                self.set(self.scope if is_new else self.scope.owner(name), name, thing or NONE)
            case ("global", name):
                self.set(self.root, name, thing or NONE)
            case ("attribute", owner, name):
                members.store(self, self.evaluate(owner), (name,), thing)
            case ("index", owner, key):
                members.store(self, self.evaluate(owner), self.evaluate(key), thing)
            case ("list", targets):
                for inner, part in members.unpack(self, targets, thing):
                    self.bind(inner, part, is_new)
            case ("map", pairs):
                keys = [self.evaluate(key) for key, _ in pairs if key]
                for (_, inner), key in zip(pairs, [*keys, ()], strict=False):
                    part = members.index(self, thing, key) if key else members.rest(thing, keys)
                    self.bind(inner, part, is_new)
            case _:
                self.evaluate(target)

    def each(self, source: Thing, run: Callable[[Thing], Thing]) -> Thing:
        """Run a loop's body on each element, and give the list of its values."""
        items, is_exact = members.elements(self, source)
        results: list[Thing] = []

        def body(item: Thing) -> Thing:
            if result := self.catch(("continue",), lambda: run(item)):
                results.append(result)
            return ()

        def turn(item: Thing) -> Thing:
            walk = source[0] if len(source) == 1 else None
            return walk.visit(item, body) if isinstance(walk, Walk) else body(item)

        def turns() -> Thing:
            for at, item in enumerate(items):
                if not self.is_precise and at < len(items) - 1:
                    rest = merge(items[at:])
                    self.repeat(lambda: turn(rest))  # noqa: B023
                    break
                if is_exact:
                    turn(item)
                elif any(isinstance(one, str) and is_known(one) for one in item):
                    # One at a time, so that `if name.endswith(".tmp")` is decided for each.
                    for one in item:
                        self.maybe(lambda: turn((one,)))  # noqa: B023
                else:
                    self.repeat(lambda: turn(item))  # noqa: B023
                if self.jump:
                    break
            return ()

        branches = self._branches
        self.catch(("break",), turns)
        for _ in range(MAX_PASSES):  # The body may have added to a list of work.
            seen = set(items)
            grown = [item for one in source if isinstance(one, Items) for item in one.items]
            if self.jump or not (added := merge([item for item in grown if item not in seen])):
                break
            items, is_exact = grown, False
            self.catch(("break",), lambda: self.maybe(lambda: turn(added)))
        is_certain = is_exact and branches == self._branches
        return self.new_list(results if is_certain else list(dict.fromkeys(results)), is_certain)

    def on_constant(self, atom: object) -> Thing:
        return (atom,)

    def on_name(self, name: str) -> Thing:
        if thing := self.scope.find(name):
            return thing
        if not is_known(name):
            return (NUMBER,) if name == NUMBER else derived((name,))
        for module in self.starred:
            if (
                f"{module}.{name}" in self.library.calls
                or f"{module}.{name}" in self.library.aliases
            ):
                return self.on_symbol(f"{module}.{name}")
        return self.on_symbol(name)

    def on_global(self, name: str) -> Thing:
        return self.root.names.get(name) or self.on_symbol(name)

    def on_symbol(self, name: str) -> Thing:
        name = self.library.aliases.get(name, name)
        if entry := self.library.values.get(name):
            return calls.perform(self, name, entry, [], {})
        return (Symbol(name),)

    def on_concat(self, parts: Sequence[Node]) -> Thing:
        return self.concat([self.evaluate(part) for part in parts])

    def on_list(self, nodes: Sequence[Node]) -> Thing:
        return self.new_list(*self.spread(nodes))

    def on_spread(self, node: Node) -> Thing:
        return self.evaluate(node)

    def on_map(self, pairs: Sequence[tuple[Node | None, Node]]) -> Thing:
        table = (Table({}, born=self.branch),)
        for key, node in pairs:
            if key:
                members.store(self, table, self.evaluate(key), self.evaluate(node))
            else:
                members.update(self, table, self.evaluate(node))
        return table

    def on_attribute(self, owner: Node, name: str) -> Thing:
        return members.attribute(self, self.evaluate(owner), name)

    def on_index(self, owner: Node, key: Node) -> Thing:
        return members.index(self, self.evaluate(owner), self.evaluate(key))

    def on_call(
        self, callee: Node, nodes: Sequence[Node], named: Sequence[tuple[str | None, Node]]
    ) -> Thing:
        if callee[0] == "attribute":
            function = members.attribute(self, self.evaluate(callee[1]), callee[2], is_called=True)
        else:
            self._check_readable(callee)
            is_bare = callee[0] == "name" and self.library.traits.get("implicit_self")
            function = (is_bare and members.own(self, callee[1])) or self.evaluate(callee)
        args, is_exact = self.spread(nodes)
        if not is_exact and args and args[-1] == UNKNOWN:
            args.append(UNKNOWN)  # `open(*pair)` may bring a mode as well
        keywords = {}
        for name, node in named:
            thing = self.evaluate(node)
            if name:
                keywords[name] = thing
            else:
                keywords.update(as_keywords(thing))
        return calls.call(self, function, args, keywords)

    def _check_readable(self, node: Node) -> None:
        """A hole where a value stands is taken for a value; one that is a statement is code."""
        if node[0] == "name" and not is_known(node[1].replace(NUMBER, "")):
            self.ctx.opaque("code", f"{self.ctx.program} would run code that cannot be read")

    def on_operator(self, sign: str, left: Node, right: Node) -> Thing:
        return operators.apply(self, sign, self.evaluate(left), self.evaluate(right))

    def on_not(self, operand: Node) -> Thing:
        truth = operators.truth(self, self.evaluate(operand))
        return EITHER if truth is None else (not truth,)

    def on_and(self, left: Node, right: Node) -> Thing:
        return self._short_circuit(left, right, False)

    def on_or(self, left: Node, right: Node) -> Thing:
        return self._short_circuit(left, right, True)

    def _short_circuit(self, left: Node, right: Node, stops_at: bool) -> Thing:
        first = self.evaluate(left)
        truth = operators.truth(self, first)
        if truth is not None:
            return first if truth == stops_at else self.evaluate(right)
        kept = tuple([one for one in first if operators.truth(self, (one,)) in (None, stops_at)])
        return merge((kept if stops_at else (False,), self.maybe(lambda: self.evaluate(right))))

    def on_assign(self, target: Node, node: Node) -> Thing:
        self.bind(target, thing := self.evaluate(node))
        return thing

    def on_declare(self, target: Node, node: Node) -> Thing:
        self.bind(target, thing := self.evaluate(node), is_new=True)
        return thing

    def on_once(self, node: Node) -> Thing:
        if ("once", id(node)) not in self.answers:
            self.answers["once", id(node)] = self.evaluate(node)
        return self.answers["once", id(node)]

    def on_share(self, names: Sequence[str]) -> Thing:
        self.scope.shared += tuple(names)
        return NONE

    def on_block(self, nodes: Sequence[Node]) -> Thing:
        result = NONE
        for node in nodes:
            self._check_readable(node)
            result = self.evaluate(node)
            if self.jump:
                break
        return result

    def on_scope(self, node: Node) -> Thing:
        return self.within(Scope(self.scope, is_open=True), lambda: self.evaluate(node))

    def on_if(self, test: Node, then: Node, otherwise: Node) -> Thing:
        truth = operators.truth(self, self.evaluate(test))
        if truth is not None:
            return self.evaluate(then if truth else otherwise)
        name, truths = narrowing.sort(self, test)

        def run(node: Node, excluded: bool) -> Thing:
            if kept := tuple([one for one, truth in truths.items() if truth is not excluded]):
                self.set(self.scope.owner(name), name, kept)
            return self.evaluate(node)

        return self.either((lambda: run(then, False), lambda: run(otherwise, True)))

    def on_each(self, target: Node, source: Node, body: Node) -> Thing:
        def run(item: Thing) -> Thing:
            self.bind(target, item, is_new=True)
            return self.evaluate(body)

        return self.each(self.evaluate(source), run)

    def on_while(self, test: Node, body: Node) -> Thing:
        def turn() -> Thing:
            if operators.truth(self, self.evaluate(test)) is not False:
                self.catch(("continue",), lambda: self.evaluate(body))
            return ()

        return self.catch(("break",), lambda: self.repeat(turn))

    def on_breakable(self, body: Node) -> Thing:
        return self.catch(("break",), lambda: self.evaluate(body))

    def on_try(self, body: Node, handlers: Sequence[Node], final: Node) -> Thing:
        mark = self.mark()
        result = self.evaluate(body)
        jump, self.jump = self.jump, None

        def handle(handler: Node) -> Thing:
            self.weaken(mark)
            return self.evaluate(handler)

        for handler in handlers:
            result = merge((result, self.maybe(lambda: handle(handler))))  # noqa: B023
        self.evaluate(final)
        self.jump = self.jump or (None if handlers or jump == "raise" else jump)
        return result

    def on_function(self, *parts: object) -> Thing:
        scope = self.scope
        if scope.is_class and scope.parent and not self.library.traits.get("implicit_self"):
            scope = scope.parent
        return (Function(parts, scope),)

    def on_class(self, bases: Sequence[Node], body: Node) -> Thing:
        parents = merge(self.spread(bases)[0])
        scope = Scope(self.scope, is_class=True)
        self.within(scope, lambda: self.evaluate(body))
        made = Table(dict(scope.names.items()), "class", parents, self.branch)
        classes.define(self, made)
        return (made,)

    def on_jump(self, kind: str, node: Node) -> Thing:
        thing = self.evaluate(node)
        if self.frames and kind == "return":
            self.frames[-1].results.append(thing)
        self.jump = self.jump or kind
        return NONE

    def on_yield(self, node: Node) -> Thing:
        thing = self.evaluate(node)
        if self.frames:
            self.frames[-1].yielded.append(thing)
            self.frames[-1].paused_in = self.root.names[CWD]
        return UNKNOWN

    def on_other(self, nodes: Sequence[Node]) -> Thing:
        things = [self.evaluate(node) for node in nodes]
        calls.call_back(self, things, UNKNOWN)
        return derived(*things)


_EVALUATORS = {name[3:]: run for name, run in vars(Machine).items() if name.startswith("on_")}
