"""Answer tool calls as an MCP server on stdio. `init --resident` has Claude Code start it."""

from __future__ import annotations

import argparse

from shellguard import server


def configure(parser: argparse.ArgumentParser) -> None:
    """It has no options: all that it needs comes with each call."""


def run(args: argparse.Namespace) -> int:
    return server.main()
