"""What watching costs once a build's first five minutes are over.

Two campaigns of one job run side by side, one of them without footprints, on every tenth operator and with all findings
known. A minute gives each of those operators the time that five minutes on two cores give each of the catalogue. The
cases of the minute after that are counted.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from benchmarks.speeds.breadth import watched
from fuzzer.footprints.lookout import SWITCH
from opfuzz.actions.backups import copy_database
from strategies.catalogue import OPERATORS
from tests.commands import OPFUZZ

EVERY_NTH, MINUTE = 10, 60


def watching(folder: Path, seeds: Sequence[int], night: Path) -> Iterator[str]:
    def rate(seed: int, switch: str) -> float:
        copy_database(str(night), str(db := folder / f"watching{seed}{switch}.db"))
        operators = ",".join(list(OPERATORS)[seed % EVERY_NTH :: EVERY_NTH])
        arguments = "run", "--ops", operators, "--seed", seed, "--jobs", 1, "--time", 2 * MINUTE
        states = watched(["env", f"{SWITCH}={switch}", *OPFUZZ], db, *arguments)
        first, *_, last = (each for each in states if MINUTE <= each.seconds <= 2 * MINUTE)
        return (last.cases - first.cases) / (last.seconds - first.seconds)

    with ThreadPoolExecutor(2) as pool:
        rates = [list(pool.map(rate, [seed] * 2, ("on", "off"))) for seed in seeds]
    each = "; ".join(f"{on:,.0f} and {off:,.0f}" for on, off in rates)
    yield f"watching costs {median(1 - on / off for on, off in rates):.0%} of the cases a second ({each})"
