"""Tools whose output files follow from their operands by a rule of their own."""

from __future__ import annotations

from shellguard.model.values import NAME, UNKNOWN_STREAM
from shellguard.programs.text.lines import read_input

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellguard.model.context import Context
    from shellguard.model.values import Stream
    from shellguard.programs.options import Arguments


def split(ctx: Context, args: Arguments) -> None:
    read_input(ctx, args.operands[:1])
    prefix = args.operands[1] if args.operands[1:] else "x"
    piece = prefix + NAME + (args.value("--additional-suffix") or "")
    if code := args.value("--filter"):
        ctx.derive(env={"FILE": (piece,)}, stdin=UNKNOWN_STREAM).run_code("shell", code)
    else:
        ctx.change("write", piece, content=UNKNOWN_STREAM)


def dos2unix(ctx: Context, args: Arguments) -> Stream | None:
    paths = args.operands
    if args.has("-i", "-O") or not paths:
        source = read_input(ctx, paths)
        return None if args.has("-i") else source
    if args.has("-n"):
        for old, new in zip(paths[::2], paths[1::2], strict=False):
            ctx.copy(old, new)
    else:
        for path in paths:
            ctx.edit(path, follow=args.has("-F"))
    return None
