"""The sample project of corpus/world.toml. `python -m tests.support.world DIR` builds one."""

import os
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from shellguard import Change, Policy, analyze, check

REPOSITORY = Path(__file__).parents[2]
CORPUS = REPOSITORY / "corpus"


@dataclass(frozen=True)
class World:
    root: Path

    @classmethod
    def build(cls, root):
        world = cls(Path(root).resolve())
        recipe = tomllib.loads((CORPUS / "world.toml").read_text())
        for name, text in recipe["files"].items():
            world.write(world.root / name, text)
        env = {**world.env, "PYTHON": sys.executable}
        subprocess.run(["bash", "-ec", recipe["setup"]], cwd=world.project, env=env, check=True)
        return world

    def copy(self, root):
        return World(Path(shutil.copytree(self.root, root, symlinks=True)).resolve())

    @property
    def project(self):
        return self.root / "project"

    @property
    def home(self):
        return self.root / "home"

    @property
    def env(self):
        return {
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "HOME": str(self.home),
            "SHELLGUARD_SYSTEM_ROOT": str(self.root / "system"),
            "CLAUDE_PROJECT_DIR": str(self.project),
        }

    @cached_property
    def policy(self):
        return Policy.load(self.project, env=self.env)

    def write(self, name, text=""):
        """Make a file, relative to the project."""
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def analyze(self, command, **options):
        return analyze(command, **{"cwd": self.project, "env": self.env, **options})

    def check(self, command, policy=None, **options):
        options = {"cwd": self.project, "env": self.env, **options}
        return check(command, policy=policy or self.policy, **options)

    def changes(self, command, **options):
        """The paths that analysis expects to change, sorted and spelled as `short` does."""
        effects = self.analyze(command, **options).effects
        return sorted({self.short(e.path) for e in effects if isinstance(e, Change)})

    def short(self, path):
        """A path relative to the project, or under `~`, or else as it is."""
        path = "." if path == str(self.project) else path
        return path.replace(f"{self.project}/", "", 1).replace(str(self.home), "~", 1)


if __name__ == "__main__":
    print(World.build(sys.argv[1]).project)
