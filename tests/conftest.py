import os

import pytest

from tests.support.world import World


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
