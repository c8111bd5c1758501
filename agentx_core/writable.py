"""Finding out that a result could not be stored, before a model is paid for it."""

import os
from contextlib import suppress
from pathlib import Path

from agentx_core.errors import AgentxError
from agentx_core.files import draft_of, unwritable


def require_writable(*files: Path) -> None:
    """Try a write beside each file, or in the nearest folder above it that exists. Nothing is left."""
    for file in files:
        real = Path(os.path.realpath(file))
        if os.path.exists(real) and not os.access(real, os.W_OK):
            raise AgentxError(f"{file} is read-only.", "Make it writable, and run the command again.")
        folder = next(filter(os.path.lexists, real.parents))
        trial = draft_of(folder / real.name)
        try:
            # An empty file can be made on a full disk.
            trial.write_bytes(b"\n")
        except OSError as error:
            raise unwritable(folder, error) from None
        finally:
            with suppress(OSError):
                trial.unlink()
