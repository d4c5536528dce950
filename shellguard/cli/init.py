"""Write a starter policy if there is none, wire the hook into a host, and prove that it blocks."""

from __future__ import annotations

import argparse
import subprocess

from shellguard.cli import doctor, editing
from shellguard.cli.terminal import Failure, say
from shellguard.rules import packs
from shellguard.wiring import diagnosis, install, resident, starter
from shellguard.wiring.layouts import CLAUDE, LAYOUTS, Layout, Place
from shellguard.wiring.settings import Unreadable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", choices=LAYOUTS, default=CLAUDE.name, help="default: claude")
    parser.add_argument(
        "--scope",
        choices=editing.SCOPES,
        default="local",
        help="you in this project (default), all who work on it, or you in every project",
    )
    parser.add_argument(
        "--pack",
        action="append",
        default=[],
        choices=packs.NAMES,
        metavar="NAME",
        help=f"turn on a rule pack; repeat for more: {', '.join(packs.NAMES)}",
    )
    parser.add_argument(
        "--resident",
        action="store_true",
        help="answer from a server that Claude Code keeps running",
    )
    editing.add_dry_run(parser)


def run(args: argparse.Namespace) -> int:
    layout, place = LAYOUTS[args.host], Place.around(".")
    if args.resident:
        _require_resident(layout, place, args.scope)
    try:
        edits = starter.plan(place, args.scope, args.pack)
        edits += install.wire(layout, place, args.scope, is_resident=args.resident)
    except Unreadable as error:
        raise Failure(f"{error}. Nothing was changed.") from None
    if not edits:
        say("Already set up; nothing to change.")
    if args.dry_run:
        editing.show(edits, place)
        return 0
    editing.apply(edits, place)
    if edits and args.scope == "local":
        _mind_git(layout, place)
    if edits and args.resident:
        say(f"Restart {layout.title} if it is running: it starts the server only when it starts.")
    say()
    return doctor.report([layout], place)


def _require_resident(layout: Layout, place: Place, scope: str) -> None:
    if layout is not CLAUDE:
        raise Failure(f"--resident is for {CLAUDE.title} only")
    if scope != "local":
        raise Failure(
            "--resident needs --scope local: a teammate's client may not fail closed, and a"
            " project's .mcp.json could replace a server that is registered for the user"
        )
    version = diagnosis.client_version(layout, place)
    if (version or ()) < resident.FAILS_CLOSED_SINCE:
        found = diagnosis.dotted(version) if version else "no `claude` on the PATH"
        raise Failure(
            f"--resident needs {layout.title} {diagnosis.dotted(resident.FAILS_CLOSED_SINCE)} or"
            f" later, which is known to block when the server is down; found {found}"
        )


def _mind_git(layout: Layout, place: Place) -> None:
    name = layout.targets["local"]
    argv = ["git", "check-ignore", "--quiet", name]
    try:
        status = subprocess.run(argv, cwd=place.project, capture_output=True).returncode
    except OSError:
        return
    if status == 1:
        say(f"  Keep {name} out of git: it names paths on this machine.")
