"""The time that a hook adds to a Bash call in the real Claude Code.

    python -m benchmarks.resident [--rounds N] [--calls N]

A scripted model makes the calls, and times each from its request to its result. Sessions with each
wiring take turns, in a new order each round. Other load on the machine moves the lower quartile
less than the median.
"""

import argparse
import random
import statistics
import sys
import tempfile

from tests.support.clients import Claude
from tests.support.machine import Machine

BASELINE = "no hook"
COMMANDS = (
    "ls -la src",
    "cat src/app.py | head -20",
    "cd src && sed -n '1,80p' app.py; cd ..",
    'for f in src/*.py; do wc -l "$f"; done',
    "mkdir -p build && echo done > build/log",
)
WARM_UP = len(COMMANDS)
EMPTY_SERVER = """
import json, sys
results = {
    "initialize": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}},
                   "serverInfo": {"name": "empty", "version": "1"}},
    "tools/list": {"tools": []},
    "tools/call": {"content": [{"type": "text", "text": "{}"}]},
}
for request in map(json.loads, sys.stdin):
    result = results.get(request["method"])
    body = {"result": result} if result else {"error": {"code": -32601, "message": ""}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **body}), flush=True)
"""


def wire_true(machine):
    hooks = [{"matcher": "Bash", "hooks": [{"type": "command", "command": "true"}]}]
    machine.write(".claude/settings.local.json", {"hooks": {"PreToolUse": hooks}})


def wire_empty_server(machine):
    """The least that any `mcp_tool` hook can cost."""
    machine.shellguard("init", "--resident").check_returncode()
    machine.replace_server([sys.executable, "-c", EMPTY_SERVER])


WIRINGS = {
    BASELINE: lambda machine: None,
    "a hook that runs `true`": wire_true,
    "a server that does nothing": wire_empty_server,
    "shellguard, resident": lambda machine: machine.shellguard(
        "init", "--resident"
    ).check_returncode(),
    "shellguard, cold": lambda machine: machine.shellguard("init").check_returncode(),
}


def measure(rounds, calls, folder):
    """For each wiring, the seconds that each call of each command took."""
    clients = {name: Claude(Machine(f"{folder}/{n}")) for n, name in enumerate(WIRINGS)}
    for name, client in clients.items():
        client.machine.write("src/app.py")
        WIRINGS[name](client.machine)
    script = [COMMANDS[n % len(COMMANDS)] for n in range(WARM_UP + calls)]
    samples = {name: {command: [] for command in COMMANDS} for name in clients}
    order = random.Random(0)
    for _ in range(rounds):
        for name in order.sample(list(clients), len(clients)):
            session = clients[name].session(*script)
            assert not any("hook" in result for result in session.results), session.results
            for command, seconds in list(zip(script, session.seconds, strict=True))[WARM_UP:]:
                samples[name][command].append(seconds)
    for name, client in clients.items():
        assert bool(client.machine.log()) == name.startswith("shellguard"), name
    return samples


def quartiles(by_command):
    """In milliseconds, each averaged over the commands."""
    each = (statistics.quantiles(seconds, n=4) for seconds in by_command.values())
    return [statistics.mean(column) * 1000 for column in zip(*each, strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--calls", type=int, default=25, help="in each session")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        samples = measure(args.rounds, args.calls, folder)
    base_low, base_middle, _ = quartiles(samples.pop(BASELINE))
    print(f"{'ms a call':28}{'median':>8}{'lower quartile':>16}")
    print(f"{BASELINE:28}{base_middle:8.1f}{base_low:16.1f}")
    for name, by_command in samples.items():
        low, middle, _ = quartiles(by_command)
        print(f"{name:28}{middle - base_middle:+8.1f}{low - base_low:+16.1f}")


if __name__ == "__main__":
    main()
