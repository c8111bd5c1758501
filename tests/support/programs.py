"""Programs that some tests need, and that pip does not install."""

import os
import shutil

import pytest


def find_program(*names, comes_from):
    """Without it the test is skipped, or fails where a variable such as `REQUIRE_GITEA` is 1."""
    if program := next(filter(None, map(shutil.which, names)), None):
        return program
    reason, variable = f"{names[0]} is not on PATH ({comes_from} has it)", f"REQUIRE_{names[0].upper()}"
    if os.environ.get(variable) == "1":
        pytest.fail(f"{reason}, and {variable}=1", pytrace=False)
    pytest.skip(reason)
