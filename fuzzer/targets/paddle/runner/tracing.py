"""What Paddle's tracers need of a sandbox."""

from __future__ import annotations

import linecache
import os
from pathlib import Path

FOLDER = Path(os.environ["TMPDIR"])


def before_call(source: str) -> None:
    """A tracer reads its function's source, and leaves a file for each under the home folder."""
    linecache.cache["<case>"] = (len(source), None, source.splitlines(keepends=True), "<case>")
    os.environ["HOME"] = str(FOLDER)
    for path in FOLDER.rglob("*"):
        if path.is_file():
            path.unlink()
