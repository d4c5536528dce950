import json
import subprocess
import sys

import pytest


@pytest.fixture
def cli(world):
    """Runs `shellguard` in the sample world. With `--json`, the result has a `report`."""

    def run(*args, stdin=b"", cwd=world.project, env=None):
        result = subprocess.run(
            [sys.executable, "-m", "shellguard", *map(str, args)],
            input=stdin,
            capture_output=True,
            cwd=cwd,
            env={**world.env, **(env or {})},
        )
        result.out, result.err = result.stdout.decode(), result.stderr.decode()
        assert "Traceback" not in result.err, result.err
        result.report = json.loads(result.out) if "--json" in args and result.out else None
        return result

    return run


@pytest.fixture
def jsonl(tmp_path):
    """Writes JSON Lines. A string stands for a record with that command."""

    def write(*rows, name="log.jsonl"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        rows = [{"command": row} if isinstance(row, str) else row for row in rows]
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    return write
