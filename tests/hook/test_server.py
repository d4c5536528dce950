"""The resident server, driven by the official SDK's client and by raw lines."""

import asyncio
import json

import mcp

from tests.support.machine import ASKING_CLAUDE


def converse(machine, talk):
    """Run `talk(ask, session)` against one server process."""

    async def main():
        command, *args = [*machine.program, "serve"]
        env = machine.env | ASKING_CLAUDE
        server = mcp.StdioServerParameters(command=command, args=args, env=env, cwd=machine.project)
        async with mcp.stdio_client(server) as streams, mcp.ClientSession(*streams) as session:
            await session.initialize()

            async def ask(command):
                arguments = machine.payload() | {"tool_input": json.dumps({"command": command})}
                result = await session.call_tool("check", arguments)
                output = json.loads(result.content[0].text).get("hookSpecificOutput", {})
                return output.get("permissionDecision"), output.get("permissionDecisionReason")

            return await talk(ask, session)

    return asyncio.run(main())


def test_it_answers_and_logs_as_the_cold_hook_does(machine, send):
    commands = ["cat .env", "echo é > .env", 'eval "$(./unknown)"', "echo 'unclosed", None]

    async def talk(ask, session):
        assert (await session.list_tools()).tools == []
        return [await ask(command) for command in commands]

    answers = converse(machine, talk)
    assert [decision for decision, _ in answers] == [None, "deny", "ask", "deny", "deny"]
    for command, (_, reason) in zip(commands, answers, strict=True):
        done = send(machine.payload(command=command), "--host", "claude", env=ASKING_CLAUDE)
        output = json.loads(done.stdout or "{}").get("hookSpecificOutput", {})
        assert output.get("permissionDecisionReason") == reason
    entries = [entry | {"ms": 0, "time": 0} for entry in machine.log()]
    assert entries[: len(commands)] == entries[len(commands) :]


def test_it_sees_a_policy_edit_and_a_changed_disk_at_once(machine):
    async def talk(ask, _):
        seen = []
        for policy in ('protect = ["a"]', 'protect = ["b"]', "protect = [", 'protect = ["a"]'):
            machine.write(".shellguard.toml", policy)
            seen.append((await ask("touch b"))[0])
        (machine.project / "b").symlink_to("a")
        seen.append((await ask("touch b"))[0])
        for script in ("ls", "rm a"):
            machine.write("run.sh", script)
            seen.append((await ask("sh run.sh"))[0])
        return seen

    assert converse(machine, talk) == [None, "deny", "deny", None, "deny", None, "deny"]


def test_bad_requests_get_errors_and_the_server_goes_on(machine):
    requests = [
        {"method": "notifications/initialized"},
        {"id": 1, "method": "server/discover"},
        {"id": 2, "method": "tools/call", "params": {"name": "other"}},
        {"id": 3, "method": "tools/call", "params": {"name": "check"}},
        {"id": 4, "method": "ping"},
    ]
    done = machine.shellguard("serve", stdin="\n".join(["{", "", *map(json.dumps, requests)]))
    replies = [json.loads(line) for line in done.stdout.splitlines()]
    outline = [(reply["id"], "error" in reply) for reply in replies]
    assert outline == [(None, True), (1, True), (2, True), (3, False), (4, False)]
    assert "shellguard failed: the input is missing" in replies[3]["result"]["content"][0]["text"]
