"""Remove the hook that `init` wired. The policy file and the call log are yours, and stay."""

from __future__ import annotations

import argparse

from shellguard.cli import editing
from shellguard.cli.terminal import complain, say
from shellguard.wiring import diagnosis, install, launcher
from shellguard.wiring.edits import Edit
from shellguard.wiring.layouts import LAYOUTS, Place
from shellguard.wiring.settings import Unreadable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", choices=LAYOUTS, help="default: every host")
    parser.add_argument("--scope", choices=editing.SCOPES, help="default: local and project")
    editing.add_dry_run(parser)


def run(args: argparse.Namespace) -> int:
    place = Place.around(".")
    layouts = [LAYOUTS[args.host]] if args.host else list(LAYOUTS.values())
    edits: list[Edit] = []
    status = 0
    for layout in layouts:
        for scope in [args.scope] if args.scope else ["local", "project"]:
            try:
                edits += [e for e in install.unwire(layout, place, scope) if e not in edits]
            except Unreadable as error:
                complain(f"{error}. It was left alone.")
                status = 1
    if not edits and not status:
        say("Nothing to remove.")
    if args.dry_run:
        editing.show(edits, place)
        return status
    editing.apply(edits, place)
    for layout in layouts:
        for hook in diagnosis.hooks_in(layout, place):
            scope = layout.files(place)[hook.path]
            is_removable = launcher.is_installed(hook) and scope in editing.SCOPES
            how = (
                f"run `shellguard uninstall --scope {scope}`" if is_removable else "edit that file"
            )
            say(f"shellguard still runs from {place.short(hook.path)}. To remove it, {how}.")
    return status
