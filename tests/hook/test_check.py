"""`shellguard check`, and the dispatcher."""

import json

import pytest

from shellguard import __version__
from shellguard.cli.dispatch import COMMANDS
from tests.support.machine import Machine


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.mark.parametrize(
    ("args", "status"),
    [
        (["cat .env"], 0),
        (["rm .env"], 2),
        (['eval "$(./unknown)"'], 3),
        ([], 1),
        (["rm", "-rf", "x"], 1),
        (["ls", "--cwd", "missing"], 1),
        (["ls", "--policy", "missing.toml"], 1),
    ],
)
def test_exit_status(machine, args, status):
    done = machine.shellguard("check", *args)
    assert (done.returncode, bool(done.stderr)) == (status, status == 1)
    assert "Traceback" not in done.stderr


def test_it_shows_the_effects_and_runs_and_logs_nothing(machine):
    assert machine.shellguard("check", "-", stdin="mkdir a; echo x > .env").stdout == (
        "deny\n"
        'SG101 echo would write .env, protected by ".env" (the starter list)\n'
        "  mkdir a; echo x > .env\n"
        "                  ^^^^^^\n"
        "Effects:\n"
        "  mkdir   a (mkdir)\n"
        "  write   .env (echo)\n"
    )
    assert [*machine.project.iterdir(), *machine.home.iterdir()] == []


def test_json(machine):
    report = json.loads(machine.shellguard("check", "--json", "touch .env").stdout)
    path = f"{machine.project}/.env"
    assert report["decision"] == "deny"
    assert [(f["code"], f["path"]) for f in report["findings"]] == [("SG101", path)]
    assert [effect["path"] for effect in report["effects"]] == [path]


def test_control_characters_and_stray_bytes_are_escaped(machine):
    output = machine.shellguard("check", "touch '\x1b[2J[red]\u202e\udcff'").stdout
    assert "\\x1b[2J[red]\\u202e\\udcff" in output


def test_a_terminal_that_is_not_utf_8_gets_escapes(machine):
    done = machine.shellguard("check", "touch é$(date)", env={"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0 and "\\xe9" in done.stdout


def test_paths_are_utf_8_under_any_locale(machine):
    machine.write(".shellguard.toml", 'protect = ["données/"]')
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert machine.shellguard("check", "touch données/a", env=env).returncode == 2


def test_help_and_version(machine):
    assert all(name in machine.shellguard().stdout for name in COMMANDS)
    assert machine.shellguard("--version").stdout == f"shellguard {__version__}\n"
    assert "invalid choice" in machine.shellguard("chek").stderr
