import os

import pytest

from tests.support.world import World


@pytest.fixture(scope="session", autouse=True)
def _nobodys_home(tmp_path_factory):
    """No test may see the developer's own git settings, policy or log."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        for name in ("XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME", "CLAUDE_PROJECT_DIR"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    """The sample world, shared by all tests. Do not change it."""
    return World.build(tmp_path_factory.mktemp("world"))


@pytest.fixture
def scratch(world, tmp_path):
    """A copy of the sample world that one test may change."""
    return world.copy(tmp_path / "world")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Where every tool is meant to be installed, a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("SHELLGUARD_NO_SKIPS"):
        report.outcome = "failed"
    return report
