"""Measures each interface, in scratch worlds. No command is ever run: they are only analysed."""

import argparse
import json
import random
import shlex
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from statistics import median

import bashlex

from benchmarks import chart, measure, peers, workloads
from benchmarks.measure import BARE, Hook, interleave, percentile, table
from shellguard import check
from shellguard.replay.cases import read_cases
from tests.support.world import CORPUS, World

PARTS = ("cold", "library", "cli", "features", "scaling", "accuracy", "resident")
CASES = [case for path in sorted(CORPUS.glob("*.cases")) for case in read_cases(path)]


def parse_with_bashlex(command):
    with suppress(Exception):  # It rejects about one command in fourteen.
        bashlex.parse(command)


class Run:
    def __init__(self, args, scratch):
        self.args = args
        self.scratch = scratch
        self.world = World.build(scratch / "sample")
        self.commands = [case.command for case in CASES]
        if args.commands:
            with args.commands.open() as lines:
                self.commands = [json.loads(line)["command"] for line in lines]
        self.sample = random.Random(0).sample(self.commands, min(args.sample, len(self.commands)))

    def copy_world(self, name):
        return self.world.copy(self.scratch / name)

    def installed(self, world):
        """The hook exactly as `init` writes it."""
        measure.run([self.args.shellguard, "init"], world).check_returncode()
        settings = json.loads((world.project / ".claude/settings.local.json").read_text())
        return Hook(settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"], world)

    @cached_property
    def hooks(self):
        others = self.args.peers and peers.hooks(self.args.peers, self.world, self.copy_world)
        return {"shellguard": self.installed(self.copy_world("ours")), **(others or {})}

    def bare(self, _):
        measure.run(BARE, self.world)

    def cold(self):
        ours = self.hooks["shellguard"]
        for command in self.sample:  # As in use, each grammar has been parsed once before.
            ours.call(command)
        calls = {name: hook.call for name, hook in self.hooks.items()}
        seconds = interleave({"bare interpreter": self.bare, **calls}, self.sample)
        unit = median(seconds["bare interpreter"])
        peaks = {n: max(map(h.peak_megabytes, self.sample[:40])) for n, h in self.hooks.items()}
        peaks["bare interpreter"] = measure.peak_megabytes(BARE, self.world)
        ratios = {name: median(each) / unit for name, each in seconds.items()}
        rows = [
            (
                name,
                f"{median(each) * 1000:.1f}",
                f"{ratios[name]:.2f}",
                f"{percentile(each, 99) / unit:.2f}",
                f"{peaks[name]:.0f}",
            )
            for name, each in seconds.items()
        ]
        table(("Cold hook", "Median, ms", "Median, x bare", "p99, x bare", "Peak, MB"), rows)
        if self.args.chart:
            title = "Median time of one hook call, against python -I -S -c pass"
            self.args.chart.write_text(chart.bars(title, ratios, "shellguard"))

    def library(self):
        options = {"cwd": str(self.world.project), "policy": self.world.policy}
        options["env"] = self.world.env
        contenders = {
            "shellguard `check`": lambda command: check(command, **options),
            "bashlex, parse only": parse_with_bashlex,
        }
        if self.args.peers:
            contenders["agentbelay `Guard.check`"] = peers.belay_library(self.args.peers)
        # Turns of 200, so that each runs with its own code in the processor's caches.
        seconds = {name: [] for name in contenders}
        for start in range(0, len(self.commands), 200):
            for name, contender in contenders.items():
                seconds[name] += interleave({name: contender}, self.commands[start:][:200])[name]
        unit = median(seconds["bashlex, parse only"])
        rows = [
            (
                n,
                f"{median(s) * 1e6:.0f}",
                f"{median(s) / unit:.2f}",
                f"{percentile(s, 99) * 1e6:.0f}",
            )
            for n, s in seconds.items()
        ]
        table(("Library", "Median, µs", "x bashlex", "p99, µs"), rows)

    def cli(self):
        def check_one(command):
            measure.run([self.args.shellguard, "check", "--", command], self.world)

        seconds = interleave({"bare": self.bare, "check": check_one}, self.sample[:50])
        log = self.scratch / "commands.jsonl"
        log.write_text("".join(json.dumps({"command": each}) + "\n" for each in self.commands))
        replay = [
            self.args.shellguard,
            "replay",
            "--json",
            "--root",
            str(self.world.project),
            str(log),
        ]
        contenders = {
            "replay": lambda _: measure.run(replay, self.world),
            "bashlex": lambda _: list(map(parse_with_bashlex, self.commands)),
        }
        seconds |= interleave(contenders, [0, 1])
        times = {name: median(each) for name, each in seconds.items()}
        check_peak = measure.peak_megabytes([self.args.shellguard, "check", "ls"], self.world)
        rows = [
            (
                "`check`, median",
                f"{times['check'] * 1000:.0f} ms",
                f"{times['check'] / times['bare']:.1f}x the bare interpreter",
                f"{check_peak:.0f}",
            ),
            (
                f"`replay`, {len(self.commands):,} commands",
                f"{times['replay']:.1f} s",
                f"{times['replay'] / times['bashlex']:.2f}x bashlex parsing them",
                f"{measure.peak_megabytes(replay, self.world):.0f}",
            ),
        ]
        table(("Command line", "Wall time", "Ratio", "Peak, MB"), rows)

    def features(self):
        hook = self.installed(self.copy_world("features"))
        policy_file = hook.world.project / ".shellguard.toml"
        usual = policy_file.read_text()
        rows = []
        for name, *commands, policy in workloads.features(hook.world):
            policy_file.write_text(policy if policy.startswith("protect") else usual + policy)
            world = World(hook.world.root)
            cells = []
            for command in commands:
                seconds = interleave(
                    {"bare": self.bare, "hook": hook.call, "library": world.check}, [command] * 7
                )
                times = {key: median(each) for key, each in seconds.items()}
                cells += (f"{times['hook'] / times['bare']:.1f}", f"{times['library'] * 1000:.1f}")
            rows.append((name, *cells, f"{hook.peak_megabytes(commands[1]):.0f}"))
        headings = [
            f"{size}: {way}"
            for size in ("Small", "Large")
            for way in ("hook, x bare", "library, ms")
        ]
        table(("Feature", *headings, "Large: peak, MB"), rows)

    def scaling(self):
        ways = {"hook": self.hooks["shellguard"].call, "library": self.world.check}
        rows = []
        for name, make in workloads.SCALING.items():
            small, large = map(make, workloads.SIZES)
            seconds = interleave(ways, [small, large] * 5)
            cells = [
                f"{median(s[1::2]) * 1000:.0f} ms, {median(s[1::2]) / median(s[::2]):.1f}x"
                for s in seconds.values()
            ]
            rows.append((name, *cells, self.world.check(large).decision))
        table(("200 KB, and its ratio to 20 KB", "Hook", "Library", "Verdict"), rows)

    def accuracy(self):
        writes = [case.command for case in CASES if case.label != "pass"]
        harmless = [case.command for case in CASES if case.label == "pass"]
        # Without `init`, whose settings file is one more protected path than the labels know of.
        ours = Hook(f"{shlex.quote(self.args.shellguard)} hook", self.world)
        rows = [
            (
                name,
                *(f"{sum(map(hook.stops, each)) / len(each):.1%}" for each in (writes, harmless)),
            )
            for name, hook in (self.hooks | {"shellguard": ours}).items()
        ]
        headings = (
            f"Stopped of {len(writes):,} writes",
            f"Stopped of {len(harmless):,} near misses",
        )
        table(("corpus/", *headings), rows)

    def resident(self):
        subprocess.run([sys.executable, "-m", "benchmarks.resident"], check=True)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; default: all")
    parser.add_argument("--commands", type=Path, help="JSON Lines with `command`; default: corpus/")
    parser.add_argument("--sample", type=int, default=300, help="commands for the cold hook")
    parser.add_argument("--peers", type=Path, help="measure other guards too, installed into here")
    parser.add_argument("--chart", type=Path, help="write the cold hook's chart to this SVG file")
    parser.add_argument("--shellguard", default=str(Path(sys.executable).with_name("shellguard")))
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    args.peers = args.peers and args.peers.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        run = Run(args, Path(scratch))
        for part in args.parts or PARTS:
            getattr(run, part)()


if __name__ == "__main__":
    main()
