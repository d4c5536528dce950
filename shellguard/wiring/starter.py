"""Plans the edit that gives a project, or the user, a policy file."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Sequence
from pathlib import Path

import tomlkit

from shellguard import locations
from shellguard.rules import packs
from shellguard.rules.policy import STARTER, Policy
from shellguard.wiring.edits import Edit, current_text
from shellguard.wiring.layouts import Place

_TEMPLATE = """\
# The paths that a coding agent must not change. It can still read them.
#
# Patterns are as in .gitignore, but for their start:
#   name    at any depth in the project      ./x, a/b   from the project's root
#   ~/x     in the home directory            /x         an absolute path
# A directory covers all that is below it, and "!pattern" makes an exception.
# Try one with: shellguard check 'echo x > .env'
protect = [
{patterns}
]

# When a command may change a protected path, but analysis cannot tell: "ask" or "deny".
unsure = "ask"

{packs}
packs = []
"""


def plan(place: Place, scope: str, wanted_packs: Sequence[str]) -> list[Edit]:
    """No edits if there is a policy, and it has these packs. Raises PolicyError for a bad one."""
    path = _path(place, scope)
    before = current_text(path)
    text, summary = before, "Turned on the packs in"
    if text is None:
        # The starter list would replace the copy that the hook keeps, and the user's paths with it.
        text = current_text(Path(locations.last_policy(place.env, str(path.parent))))
        summary = "Restored the policy that was last loaded as"
    if text is None:
        text, summary = _starter(), "Wrote a starter policy to"
    text = _with_packs(text, wanted_packs)
    return [] if text == before else [Edit(path, before, text, summary)]


def _path(place: Place, scope: str) -> Path:
    policy = Policy.load(place.project, env=place.env)
    user = Path(locations.user_policy(place.env))
    if scope == "user":
        return user
    # A new file would take the place of one further up, and so lift what that one protects.
    files = (Path(layer.origin) for layer in policy.layers)
    found = (file for file in files if file.is_absolute() and file != user)
    return next(found, place.project / locations.POLICY_NAME)


def _starter() -> str:
    patterns = "\n".join(f"  {json.dumps(pattern)}," for pattern in STARTER)
    names = f"Optional rule packs: {', '.join(packs.NAMES)}."
    comment = textwrap.fill(names, 96, initial_indent="# ", subsequent_indent="# ")
    return _TEMPLATE.format(patterns=patterns, packs=comment)


def _with_packs(text: str, wanted: Sequence[str]) -> str:
    if not wanted:
        return text
    body = text.removeprefix("\ufeff")
    document = tomlkit.parse(body.replace("\r\n", "\n"))
    listed = document.setdefault("packs", [])
    missing = [name for name in dict.fromkeys(wanted) if name not in listed]
    document["packs"].extend(missing)
    edited = tomlkit.dumps(document).replace("\n", "\r\n" if "\r\n" in body else "\n")
    return text.removesuffix(body) + edited if missing else text
