import json
import os

import pytest

from shellguard.cli import main


class Project:
    """An empty project, home and system folder, in which `shellguard audit` runs."""

    def __init__(self, root, capsys):
        self.root = root / "my project"
        self.home = root / "home"
        self.system = root / "system"
        self._capsys = capsys

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        path.chmod(0o755)
        return path

    def hook(self, event="PreToolUse", matcher="Bash", file=".claude/settings.json", **entry):
        """Settings with one sound hook, but for the changes given. None removes a key."""
        sound = {"type": "command", "command": "/opt/hook", "timeout": 10, "onFailure": "block"}
        entry = {key: value for key, value in (sound | entry).items() if value is not None}
        return self.write(file, {"hooks": {event: [{"matcher": matcher, "hooks": [entry]}]}})

    def run(self, *args):
        status = main(["audit", *map(str, args)])
        return status, *self._capsys.readouterr()

    def checks(self, *args):
        self._capsys.readouterr()
        status, out, _ = self.run("--json", *args)
        self.findings = json.loads(out)["findings"]
        assert status == (1 if self.findings else 0)
        return [finding["check"] for finding in self.findings]


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    project = Project(tmp_path, capsys)
    for folder in (project.root / ".git", project.home, project.system):
        folder.mkdir(parents=True)
    for name in set(os.environ) - {"PATH"}:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(project.home))
    monkeypatch.setenv("SHELLGUARD_SYSTEM_ROOT", str(project.system))
    monkeypatch.chdir(project.root)
    return project
