"""Each front end turns one language's text into the IR, and knows nothing of files."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellguard.languages.ir import Node
    from shellguard.model.values import Text


def lower(language: str, code: Text) -> Node:
    """Raises Unparsable."""
    name = f"{__name__}.{language}"
    __import__(name)
    node: Node = sys.modules[name].lower(code.removeprefix("\ufeff").replace("\r\n", "\n"))
    return node
