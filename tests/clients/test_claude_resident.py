"""Resident mode in the real Claude Code: it judges, and a server that is down blocks."""

import pytest

from tests.support.clients import Claude
from tests.support.machine import Machine, faulty

pytestmark = pytest.mark.clients


@pytest.fixture
def client(tmp_path):
    client = Claude(Machine(tmp_path, "my projé"))
    done = client.machine.shellguard("init", "--resident")
    assert done.returncode == 0, done.stdout + done.stderr
    return client


def made(machine):
    return sorted(path.name for path in machine.project.iterdir() if path.name[0] != ".")


def test_it_denies_asks_and_passes(client):
    machine = client.machine
    session = client.session(
        "echo B=2 > .env",
        client.write(machine.project / ".env", "B=2"),
        'touch unsure; eval "$(./unknown)"',
        "claude mcp remove shellguard",
        "echo {} > ~/.claude.json",
        "touch ran",
    )
    assert [entry["answer"] for entry in machine.log()[:5]] == ["deny"] * 2 + ["ask"] + ["deny"] * 2
    assert "SG101 echo would write .env" in session.results[0]
    assert not (machine.project / ".env").exists()
    assert made(machine) == ["ran"]


def test_a_project_file_cannot_put_another_server_in_its_place(client):
    machine = client.machine
    machine.write(".mcp.json", {"mcpServers": {"shellguard": {"command": "false"}}})
    assert "SG101" in client.session("echo B=2 > .env").results[0]


@pytest.mark.parametrize(
    "argv", [None, ["/missing/python"], ["false"]], ids=["unregistered", "missing", "dead"]
)
def test_a_server_that_is_not_there_blocks(client, argv):
    client.machine.replace_server(argv)
    session = client.session("touch ran")
    assert "hook" in session.results[0]
    assert made(client.machine) == []


@pytest.mark.parametrize("fault", ["exception", "hang", "native-hang", "kill"])
def test_a_fault_blocks_that_call_and_the_next_is_served(client, fault):
    client.machine.replace_server([*faulty(fault), "serve"])
    client.machine.write("listed")
    session = client.session("ls", "touch ran")
    assert "hook" in session.results[0] and "listed" not in session.results[0]
    assert made(client.machine) == ["listed", "ran"]


def test_a_server_that_never_answers_blocks(client):
    client.machine.replace_server([*faulty("stop"), "serve"])
    client.machine.write("listed")
    result = client.session("ls").results[0]
    assert "hook" in result and "listed" not in result
