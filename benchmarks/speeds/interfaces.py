"""The CPU time of `report` and `export --all`, beside that of the latest release on the same findings."""

import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from math import ceil
from pathlib import Path
from sqlite3 import connect
from statistics import median

from benchmarks.baselines.releases import LATEST, release
from benchmarks.timing import timed
from tests.commands import OPFUZZ

FUZZING_SECONDS, RUNS = 60, 3
FINDINGS = 1000  # the release needs most of an hour to find so many, so copies make up the number
COMMANDS = (("report",), ("export", "--all"))
PACKAGES = ("strategies", "fuzzer", "storage", "workers", "opfuzz")


def multiply(db: Path, at_least: int) -> tuple[int, int]:
    """Copies every finding, and each copy of a group is a new group. Gives their number before and after."""
    with closing(connect(db)) as connection, connection:
        [(found, last)] = connection.execute("SELECT count(*), max(id) FROM findings")
        if not found:
            sys.exit(f"{db} has no findings")
        times = ceil(at_least / found)
        for table in ("findings", "evidence", "sightings", "replays"):
            key = "id" if table == "findings" else "finding_id"
            changed = {name: f"{name} + :shift" for name in (key, "group_id", "duplicate_of")}
            changed["signature"] = "signature || :shift"
            columns = (
                changed.get(name, f'"{name}"') for _, name, *_ in connection.execute(f"PRAGMA table_info({table})")
            )
            copying = f"INSERT INTO {table} SELECT {', '.join(columns)} FROM {table} WHERE {key} <= {last}"
            connection.executemany(copying, ({"shift": last * copy} for copy in range(1, times)))
    return found, found * times


def cpu_seconds(opfuzz: Sequence[str], command: Sequence[str], db: Path) -> float:
    shutil.rmtree(out := db.with_suffix(".out"), ignore_errors=True)
    return timed(*command, "--db", db, "--out", out, opfuzz=opfuzz).cpu


def interfaces(folder: Path) -> Iterator[str]:
    earlier, old, new = release(LATEST, folder), folder / "released.db", folder / "migrated.db"
    for source in (folder / LATEST, Path(__file__).parents[2]):  # as an install does, so that neither run compiles
        subprocess.run([sys.executable, "-m", "compileall", "-q", *PACKAGES], cwd=source, check=True)
    timed("run", "--time", FUZZING_SECONDS, "--seed", 1, "--db", old, opfuzz=earlier)
    found, findings = multiply(old, FINDINGS)
    timed("migrate", "--db", shutil.copy(old, new))
    for command in COMMANDS:
        before = cpu_seconds(earlier, command, old)
        now = median(cpu_seconds(OPFUZZ, command, new) for _ in range(RUNS))
        figures = f"{now:.1f} s and {before:.1f} s; {findings:,} findings, which are copies of {found}"
        yield f"{' '.join(command)}: {now / before:.2f}x the CPU time of release {LATEST} ({figures})"
