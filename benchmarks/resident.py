"""The time that a hook adds to a Bash call in the real Claude Code.

    python -m benchmarks.resident [--rounds N] [--calls N]

A scripted model makes the calls, and times each from its request to its result. Sessions with each
wiring take turns, in a new order each round. A session's time is the mean of each command's median.
A wiring's figure is the median, over the rounds, of that time less the time with no hook.
"""

import argparse
import random
import statistics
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


def wire_true(machine):
    hooks = [{"matcher": "Bash", "hooks": [{"type": "command", "command": "true"}]}]
    machine.write(".claude/settings.local.json", {"hooks": {"PreToolUse": hooks}})


WIRINGS = {
    BASELINE: lambda machine: None,
    "a hook that runs `true`": wire_true,
    "shellguard, resident": lambda machine: machine.shellguard(
        "init", "--resident"
    ).check_returncode(),
    "shellguard, cold": lambda machine: machine.shellguard("init").check_returncode(),
}


def measure(rounds, calls, folder):
    """For each wiring, the milliseconds of a call in each round."""
    clients = {name: Claude(Machine(f"{folder}/{n}")) for n, name in enumerate(WIRINGS)}
    for name, client in clients.items():
        client.machine.write("src/app.py")
        WIRINGS[name](client.machine)
    script = [COMMANDS[n % len(COMMANDS)] for n in range(WARM_UP + calls)]
    medians = {name: [] for name in clients}
    order = random.Random(0)
    for _ in range(rounds):
        for name in order.sample(list(clients), len(clients)):
            seconds = clients[name].session(*script).seconds[WARM_UP:]
            by_command = (seconds[n :: len(COMMANDS)] for n in range(len(COMMANDS)))
            medians[name].append(statistics.mean(map(statistics.median, by_command)) * 1000)
    for name, client in clients.items():
        verdicts = {entry["verdict"] for entry in client.machine.log()}
        assert verdicts == ({"pass"} if name.startswith("shellguard") else set()), name
    return medians


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--calls", type=int, default=30, help="in each session")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        medians = measure(args.rounds, args.calls, folder)
    baseline = medians.pop(BASELINE)
    print(f"{BASELINE:26}{statistics.median(baseline):6.1f} ms a call")
    for name, times in medians.items():
        added = [time - base for time, base in zip(times, baseline, strict=True)]
        low, middle, high = statistics.quantiles(added, n=4)
        print(f"{name:26}{middle:+6.1f} ms (quartiles {low:+.1f} to {high:+.1f})")


if __name__ == "__main__":
    main()
