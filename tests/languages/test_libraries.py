"""Every language's library is well formed, and its examples hold, by analysis and under Bash."""

import tomllib

import pytest

from shellguard.languages import library
from tests.support import sandbox
from tests.support.world import REPOSITORY

FILES = sorted((REPOSITORY / "grammars/languages").glob("*.toml"))
TABLES = {path.stem: tomllib.loads(path.read_text()) for path in FILES}
EXAMPLES = [example for table in TABLES.values() for example in table.get("examples", ())]
each_example = pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example["run"])


@pytest.mark.parametrize("language", TABLES)
def test_each_name_has_one_entry_whose_action_exists(language):
    for section in ("calls", "values"):
        entries = TABLES[language][section]
        names = [name for key in entries for name in key.split()]
        assert sorted(names) == sorted(set(names))
        for entry in entries.values():
            assert "does" not in entry or callable(library.action(entry["does"]))


@each_example
def test_example_has_the_stated_effects(example, world):
    assert world.changes(example["run"]) == example["changes"]


@each_example
def test_example_changes_just_that_under_bash(example, world):
    sandbox.require(example["run"].split()[0])
    run = sandbox.run(example["run"], world)
    assert [world.short(path) for path in run.changed] == example["changes"], run.stderr
