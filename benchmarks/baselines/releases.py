"""A baseline: an earlier release of opfuzz, run on the packages that are installed now."""

import subprocess
import sys
from pathlib import Path

FIRST, LATEST = "2185b16", "c1587e6"


def release(commit: str, folder: Path) -> list[str]:
    """Unpacks it below the folder, and gives the command that runs it."""
    if not (source := folder / commit).exists():
        source.mkdir()
        archive = subprocess.run(["git", "archive", commit], cwd=Path(__file__).parents[2], capture_output=True)
        if archive.returncode:
            sys.exit(f"this clone lacks commit {commit}: run `git fetch --unshallow`")
        subprocess.run(["tar", "-x", "-C", source], input=archive.stdout, check=True)
    return ["env", f"PYTHONPATH={source}", sys.executable, "-P", "-m", "opfuzz"]
