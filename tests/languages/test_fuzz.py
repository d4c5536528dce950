"""Mutated and random code never crashes a front end, a scanner or the evaluator."""

import os
import re
import shlex

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.world import CORPUS

FLAGS = {"python3": "-c", "node": "-e", "ruby": "-e", "perl": "-e", "php": "-r", "awk": "--"}
RUNNERS = [*(f"{name} {flag}" for name, flag in FLAGS.items()), "tsx -e", "sqlite3 a.db", "lua -e"]
NOISE = [*"()[]{}'\"`\\/$@%&|<>,;:=*.#\n 0é\U0010ffff", "<<A", "-1", "None", "''", "[]", "\ufdd0"]


def seeds():
    lines = (CORPUS / "languages.cases").read_text().splitlines()
    commands = [line[5:] for line in lines if line.endswith(("'", '"')) and line[:4].isalpha()]
    for command in commands:
        try:
            name, *words = shlex.split(command)
        except ValueError:  # the first line of several
            continue
        if name in FLAGS:
            yield f"{name} {FLAGS[name]}", re.findall(r"""'[^']*'|"[^"]*"|\w+|.""", words[-1])


@st.composite
def mutated(draw):
    runner, tokens = draw(st.sampled_from(SEEDS))
    tokens = list(tokens)
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(tokens)))
        donor = draw(st.sampled_from([NOISE, [""], *(t for r, t in SEEDS if r == runner)]))
        tokens[at : at + draw(st.integers(0, 2))] = [draw(st.sampled_from(donor))]
    return runner, "".join(tokens)


SEEDS = list(seeds())
RANDOM = st.tuples(st.sampled_from(RUNNERS), st.lists(st.sampled_from(NOISE)).map("".join))


@settings(
    max_examples=int(os.environ.get("SHELLGUARD_EXAMPLES", "600")),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(case=mutated() | RANDOM)
def test_any_text_gets_a_verdict(world, case):
    runner, code = case
    assert world.check(f"{runner} {shlex.quote(code)}").decision in ("pass", "ask", "deny")
