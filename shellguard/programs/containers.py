"""Where docker and its kin touch the host's files: bind mounts and `cp`."""

from __future__ import annotations

from shellguard.model.paths import basename, child, is_within
from shellguard.model.values import ANY, Text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from shellguard.model.context import Context
    from shellguard.programs.options import Arguments

_PUNCTUATION = str.maketrans(dict.fromkeys("<>|&;()'\"=", " "))


def run(ctx: Context, args: Arguments) -> None:
    """What runs inside is a program with no grammar, given the host paths that it can write."""
    words = [word for arg in args.operands[1:] for word in arg.translate(_PUNCTUATION).split()]
    if folder := args.value("--workdir"):
        words = [word if word.startswith("/") else child(folder, word) for word in words]
    given = []
    for source, target in _writable_mounts(args):
        given += [source, *(source + w[len(target) :] for w in words if is_within(w, target))]
    ctx.opaque("program", "what a container does is not followed", given)


def _writable_mounts(args: Arguments) -> Iterator[tuple[Text, Text]]:
    for volume in args.values("--volume"):
        source, _, rest = volume.partition(":")
        target, _, modes = rest.partition(":")
        is_path = "/" in source or source.startswith(".")
        if target and is_path and "ro" not in modes.split(","):
            yield source, target.rstrip("/")
    for mount in args.values("--mount"):
        fields = dict(field.partition("=")[::2] for field in mount.split(","))
        is_read_only = fields.get("readonly", fields.get("ro")) in ("", "true", "1")
        if fields.get("type") == "bind" and not is_read_only:
            target = fields.get("target") or fields.get("destination") or fields.get("dst", "/")
            yield fields.get("source") or fields.get("src", "."), target.rstrip("/")


def copy(ctx: Context, args: Arguments) -> None:
    """`docker cp`, `kubectl cp`, `aws s3 cp` and the like: an end with a colon is not local."""
    if len(args.operands) < 2:
        return
    *sources, target = args.operands
    is_tree = "--recursive" in args.options.spellings and args.has("--recursive")
    for source in sources:
        if _is_local(source):
            ctx.read(source, tree=True)
        if not _is_local(target):
            continue
        if is_tree or source.endswith(("/.", "/", "*")):
            _fill(ctx, target)
        elif target.endswith("/") or ctx.kind(target) == "dir":
            ctx.change("write", child(target, basename(source.rpartition(":")[2])), tree=True)
        else:
            ctx.change("write", target)


def synchronize(ctx: Context, args: Arguments) -> None:
    """`aws s3 sync SOURCE TARGET`."""
    for source, target in zip(args.operands[:1], args.operands[1:2], strict=False):
        if _is_local(source):
            ctx.read(source, tree=True)
        if _is_local(target):
            _fill(ctx, target)


def _fill(ctx: Context, folder: Text) -> None:
    ctx.change("write", child(folder, ANY))


def _is_local(path: Text) -> bool:
    return path != "-" and ":" not in path.partition("/")[0]
