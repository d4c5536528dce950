"""Judge the commands in agents' logs, shell history or labelled cases. None is ever run.

Exit status: 1 for a changed verdict, a wrong answer or a difference from bashlex; 2 if some input
could not be used; else 0.
"""

from __future__ import annotations

import argparse
import os
import sys
from importlib.util import find_spec

from shellguard import Policy, PolicyError
from shellguard.cli.terminal import Failure, complain, console
from shellguard.replay import jsonreport, runner, sources
from shellguard.replay.baseline import Baseline
from shellguard.replay.judge import Settings
from shellguard.replay.places import project_root
from shellguard.replay.records import ReplayError
from shellguard.replay.tally import Tally

FAILED = 1
UNUSABLE = 2


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "paths",
        nargs="*",
        metavar="PATH",
        help="a file, a folder, or - for stdin (default: this project's Claude Code transcripts)",
    )
    add("--root", metavar="DIR", help="replay the records as if in this project")
    add("--policy", metavar="FILE", help="use this policy file alone")
    add("--baseline", metavar="JSON", help="list the verdicts that differ from this earlier report")
    add("--cross-check", action="store_true", help="list what bashlex sees and shellguard does not")
    add("--jobs", type=int, metavar="N", help="processes to use (default: one for each core)")
    add("--json", action="store_true", help="print the report as JSON")


def run(args: argparse.Namespace) -> int:
    try:
        tally = _replay(args, _settings(args))
    except (ReplayError, PolicyError, OSError) as error:
        raise Failure(str(error), UNUSABLE) from None
    if args.json:
        jsonreport.write(tally.document(), sys.stdout)
    else:
        from shellguard.replay import display, report

        report.show(tally, display.Page(console()))
    sys.stdout.flush()
    for message, _ in tally.errors.items():
        complain(message)
    return UNUSABLE if tally.errors else FAILED if tally.has_failed() else 0


def _settings(args: argparse.Namespace) -> Settings:
    """Refuses at once what would otherwise fail for every record."""
    if args.jobs is not None and args.jobs < 1:
        raise ReplayError("--jobs must be 1 or more")
    if args.root is not None and not os.path.isdir(args.root):
        raise ReplayError(f"{args.root} is not a directory")
    if args.cross_check and not find_spec("bashlex"):
        raise ReplayError("--cross-check needs bashlex: install shellguard-hook[cross-check]")
    if args.policy is not None:
        Policy.from_file(args.policy)
    elif args.root:
        Policy.load(args.root)
    return Settings(dict(os.environ), args.root, args.policy, args.cross_check, args.json)


def _replay(args: argparse.Namespace, settings: Settings) -> Tally:
    if args.paths or sources.is_stdin_given():
        found = sources.expand(args.paths or ["-"])
    else:
        found = sources.transcripts(project_root(os.getcwd(), os.environ), os.environ)
    tally = Tally(settings, None if args.baseline is None else Baseline(args.baseline))
    workers = args.jobs or runner.cores()
    if sys.stderr.isatty():
        from shellguard.replay import progress

        with progress.bar(found) as advance:
            tally.replay(found, workers, advance)
    else:
        tally.replay(found, workers)
    return tally
