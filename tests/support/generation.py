"""Settings for generated tests: the same few cases in CI, and many more on request."""

import os

from hypothesis import HealthCheck, settings


def seeded(examples):
    """SHELLGUARD_EXAMPLES=5000 asks for a long run, which also draws new cases."""
    wanted = os.environ.get("SHELLGUARD_EXAMPLES")
    return settings(
        max_examples=int(wanted or examples),
        derandomize=not wanted,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
