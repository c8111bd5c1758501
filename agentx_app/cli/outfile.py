"""The file that `--out` or `--html` names."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from agentx_core.errors import AgentxError
from agentx_core.files import replacing, unwritable


@contextmanager
def written_whole(path: Path) -> Iterator[IO[bytes]]:
    """An earlier file stays as it was unless all of the new one is written."""
    if not os.path.isdir(path.parent):
        raise AgentxError(f"{path} cannot be written: {path.parent} is not a folder.", "Check the path.")
    is_special = os.path.exists(path) and not os.path.isfile(path)
    try:
        with open(path, "wb") if is_special else replacing(path) as file:
            yield file
    except OSError as error:
        raise unwritable(path, error) from None
