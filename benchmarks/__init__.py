"""Benchmarks. Each measures its baseline in the same run."""

import os

# Some baselines import Prefect by itself, and so miss the product's own switch for its telemetry.
os.environ.update(DO_NOT_TRACK="1", PREFECT_SERVER_ANALYTICS_ENABLED="false")
