"""Which paths a policy protects on the disk as it is now, and which of them a target may be."""

from __future__ import annotations

import os

from shellguard import locations
from shellguard.filesystem import FileSystem, kind_at
from shellguard.model import globs, paths
from shellguard.model.effects import LimitReached
from shellguard.model.values import FOUND, Text, known_prefix, starts_unknown
from shellguard.rules import self_protection, trie, worktrees
from shellguard.rules.patterns import Pattern
from shellguard.rules.trie import Node, Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    from shellguard.rules.policy import Policy

    Match = tuple[Text, Pattern]
    """A protected path, and the pattern that protects it."""

MAX_SEARCHED = 1_000_000
"""Directory entries that are looked at, for one command, in search of protected files."""


class Protected:
    """Built for one command, so that it never holds a stale view of links or worktrees."""

    def __init__(self, policy: Policy, env: Mapping[str, str], fs: FileSystem) -> None:
        self.fs = fs
        self._top = Node()
        self._anchored: list[tuple[str, Sequence[str], Rule]] = []
        self._links: dict[str, tuple[str, ...]] = {}
        self._existing: dict[str, list[Match]] = {}
        self._budget = MAX_SEARCHED
        self._folds = fs.ignores_case(policy.root)
        self._home = locations.home(env)
        layers = [(layer.root, layer.patterns) for layer in policy.layers]
        own = [
            Pattern(t, self_protection.ORIGIN) for t in self_protection.patterns(policy.root, env)
        ]
        roots = dict.fromkeys([policy.root, *(layer.root for layer in policy.layers)])
        twins = {root: worktrees.twins(root, fs) for root in roots}
        for number, (root, patterns) in enumerate([*layers, *((root, own) for root in roots)]):
            for order, pattern in enumerate(patterns):
                for base in {"/": ["/"], "~": [self._home]}.get(pattern.anchor, twins[root]):
                    self._add(base, Rule(pattern, number, order))

    def real(self, path: Text, follow: bool = True) -> Text:
        return paths.resolve(path, self._link, follow=follow)[0][0]

    def _link(self, path: str) -> tuple[str, ...]:
        if path not in self._links:
            target = None if path.startswith("/proc/") else self.fs.readlink(path)
            self._links[path] = (target,) if target else ()
        return self._links[path]

    def _fold(self, text: str) -> str:
        """macOS volumes take a name the same in either case, and with accents composed or not."""
        if not self._folds or text.isascii():
            return text.lower() if self._folds else text
        from unicodedata import normalize

        return normalize("NFC", text).casefold()

    def _names(self, path: Text) -> list[str]:
        return [name for name in self._fold(path).split("/") if name]

    def _add(self, base: str, rule: Rule) -> None:
        """Add a rule under each spelling of its fixed part: as written, and with links resolved."""
        pattern = rule.pattern
        fixed = [base.rstrip("/")]
        while len(fixed) <= len(pattern.names):
            if (name := globs.literal(pattern.names[len(fixed) - 1])) is None:
                break
            fixed.append(name)
        rest = [self._fold(name) for name in pattern.names[len(fixed) - 1 :]]
        path = "/".join(fixed) or "/"
        spellings = {self.real(path), self.real(path, follow=False)}
        if not pattern.anchor:
            node = self._top.at(self._names(self.real(base))).at_any_depth()
            node.matching([self._fold(pattern.names[0])]).rules.append(rule)
            spellings = set() if rest else spellings - {self.real(path, follow=False)}
        elif ".." not in fixed:
            spellings.add("/".join([self.real(base).rstrip("/"), *fixed[1:]]) or "/")
        for spelling in spellings:
            self._top.at(self._names(spelling)).matching(rest).rules.append(rule)
            if (
                pattern.anchor
                and not pattern.is_negated
                and pattern.origin != self_protection.ORIGIN
            ):
                self._anchored.append((spelling, rest, rule))

    def _descend(self, path: Text, is_folder: bool = False) -> tuple[Pattern | None, list[Node]]:
        """The pattern that protects `path` or a folder above it; else the position at `path`."""
        position = trie.enter(self._top, [])
        names = self._names(path)
        for index, name in enumerate(["", *names]):
            position = trie.step(position, name) if index else position
            if not position:
                break
            is_last = index == len(names)
            rule = trie.deciding(
                position,
                lambda p, last=is_last: is_folder or not last or self._may_be_folder(path, p),  # type: ignore[misc]
            )
            if rule:
                return rule.pattern, position
        return None, position

    def _may_be_folder(self, path: Text, pattern: Pattern) -> bool:
        kind = kind_at(self.fs, self.real(path))
        # A file in the place of `./secrets/` would stand in the folder's way.
        return kind == "dir" or (kind == "missing" and bool(pattern.anchor))

    def covering(self, path: Text, is_folder: bool = False) -> Pattern | None:
        """The pattern that protects a path, whatever its holes are."""
        return None if starts_unknown(path) else self._descend(path, is_folder)[0]

    def below(self, folder: str) -> Iterator[Match]:
        """The topmost protected paths that exist below a folder."""
        todo = [(folder, self._descend(folder)[1])]
        for parent, position in todo:
            if not position:
                continue
            is_open = self._folds or any(node.wild or node.repeats for node in position)
            if is_open:
                entries = self.fs.entries(parent)
            else:
                names = {name for node in position for name in node.exact}
                entries = {name: kind_at(self.fs, paths.child(parent, name)) for name in names}
            self._budget -= len(entries)
            if self._budget < 0:
                raise LimitReached(f"it reaches more than {MAX_SEARCHED:,} files")
            exact = {name for node in position for name in node.exact}
            tests = [accepts for node in position for accepts, _ in node.wild.values()]
            for name, kind in sorted(entries.items()):
                key = self._fold(name)
                is_named = key in exact or any(accepts(key) for accepts in tests)
                if kind == "missing" or not (is_named or (kind == "dir" and name != ".git")):
                    continue
                path, onward = paths.child(parent, name), trie.step(position, key)
                if rule := trie.deciding(onward, lambda p, at=path: self._may_be_folder(at, p)):  # type: ignore[misc]
                    yield path, rule.pattern
                elif kind == "dir":
                    todo.append((path, [n for n in onward if name != ".git" or not n.skips]))
                elif kind == "link" and key in exact:
                    todo.append((path, [node for node in onward if not node.repeats]))

    def _inside(self, top: str) -> Iterator[str]:
        """A protected path, and all that is in it."""
        todo = [top]
        for path in todo:
            yield path
            if kind_at(self.fs, path) == "dir":
                entries = self.fs.entries(path)
                self._budget -= len(entries)
                todo += [paths.child(path, name) for name in entries if name != "__pycache__"]

    def existing(self, folder: str) -> list[Match]:
        """Every protected file and folder that exists below a folder."""
        if folder not in self._existing:
            tops = list(self.below(folder))
            self._existing[folder] = [(path, p) for top, p in tops for path in self._inside(top)]
        return self._existing[folder]

    def same_file(self, path: str) -> Match | None:
        """A protected file that is a hard link to `path`."""
        status = self.fs.lstat(path)
        if status is None or status.st_nlink < 2 or kind_at(self.fs, path) != "file":
            return None
        for match in self.existing("/"):
            if (other := self.fs.lstat(match[0])) and os.path.samestat(status, other):
                return match
        return None

    def fitting(self, target: Text, is_tree: bool) -> Match | None:
        """A protected path that a partly unknown target may be, or for a tree may hold."""
        tokens = globs.with_holes(self._fold(target))
        folder = known_prefix(target).rpartition("/")[0] or "/"
        if FOUND not in target:
            for spelling, rest, rule in self._anchored:
                if not (paths.is_within(*map(self._fold, (spelling, folder))) or rest):
                    continue
                if any(globs.may_overlap(tokens, t) for t in self._shapes(spelling, rest, rule)):
                    return "/".join([spelling, *rest]), rule.pattern
        ending = self._fold(target[len(target) - len(known_prefix(target[::-1])) :])
        tried = set()
        for path, pattern in self.existing(folder):
            for each in [path, *paths.ancestors(path)] if is_tree else [path]:
                name = self._fold(each)
                if name.endswith(ending) and name not in tried:
                    tried.add(name)
                    if len(name) in globs.match_ends(tokens, name, {0}):
                        return path, pattern
        return None

    def _shapes(self, spelling: str, rest: Sequence[str], rule: Rule) -> list[list[globs.Token]]:
        """What an anchored pattern matches, and unless that is a file, what lies below it."""
        tokens: list[globs.Token] = [*self._fold(spelling.rstrip("/"))]
        for name in rest:
            deep: list[globs.Token] = [globs.ANYTHING]
            tokens += deep if name == "**" else ["/", *globs.tokenize(name, globs.WITHIN_NAME)]
        last = rule.pattern.names[-1] if rule.pattern.names else ""
        kind = "missing" if rest else kind_at(self.fs, spelling)
        is_file = kind in ("file", "link") or (kind == "missing" and "." in last)
        if is_file and not rule.pattern.is_folder:
            return [tokens]
        return [tokens, [*tokens, "/", globs.ANYTHING]]
