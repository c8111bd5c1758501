"""The settings of every property test: no chance, no example database and no deadline.

For a long run, multiply the examples: `TEST_EXAMPLES_TIMES=50 pytest -m hypothesis`.
"""

import os

from hypothesis import HealthCheck, settings

_TIMES = int(os.environ.get("TEST_EXAMPLES_TIMES") or 1)


def seeded(examples=100, **more):
    return settings(
        max_examples=examples * _TIMES,
        derandomize=True,
        database=None,
        deadline=None,
        # A busy machine is slow, and each example that needs a folder makes its own.
        suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
        **more,
    )
