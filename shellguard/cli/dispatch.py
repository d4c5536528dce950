"""Picks the subcommand, and turns the errors that a user can cause into one line each."""

from __future__ import annotations

import argparse
import io
import os
import sys
from importlib import import_module
from typing import NoReturn

from shellguard import __version__
from shellguard.cli.terminal import Failure, complain
from shellguard.rules.policy import PolicyError

COMMANDS = {
    "init": "protect this project: write a policy and wire the hook",
    "check": "show what a command would change, and the verdict",
    "doctor": "prove that the installed hook blocks, even when it is broken",
    "audit": "find hooks of any kind that fail open",
    "replay": "judge the commands in agents' logs",
    "stats": "sum up the call log",
    "uninstall": "remove what init added to the host's settings",
    "hook": "answer one tool call (the host runs this)",
    "serve": "answer tool calls as an MCP server (the host runs this)",
}
INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """A subcommand for which 2 means something else sets `failure_status` as a default."""
        self.print_usage(sys.stderr)
        complain(message)
        sys.exit(self.get_default("failure_status") or 2)


def dispatch(words: list[str]) -> int:
    parser = _Parser(
        prog="shellguard", description="Keeps coding agents from changing protected paths."
    )
    parser.add_argument("--version", action="version", version=f"shellguard {__version__}")
    choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    parsers = {name: choices.add_parser(name, help=text) for name, text in COMMANDS.items()}
    if not words or words[0] not in COMMANDS:
        parser.parse_args(words or ["--help"])
        parser.error("the command must come first")
    module = import_module(f"shellguard.cli.{words[0]}")
    parser = parsers[words[0]]
    parser.description = module.__doc__
    module.configure(parser)
    args = parser.parse_args(words[1:])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status: int = module.run(args)
        sys.stdout.flush()
    except BrokenPipeError:  # `shellguard stats | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return 1
    except (Failure, PolicyError) as error:
        complain(str(error))
        return getattr(error, "status", 1)
    except KeyboardInterrupt:
        return INTERRUPTED
    return status
