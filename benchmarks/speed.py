"""How fast opfuzz is, each figure beside its baseline. It takes 75 minutes and two idle cores.

python -m benchmarks.speed [PART ...] [--seeds N ...] [--night DB]

The parts are in `speeds/`. A figure is the median over the seeds. Without `--night`, `ten_minutes` makes the database
of known findings that `light`, `catalogue`, `watching` and `year` need.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from hypothesis.configuration import set_hypothesis_home_dir

from benchmarks.speeds.breadth import diff, first_minute, ten_minutes
from benchmarks.speeds.footprints import watching
from benchmarks.speeds.interfaces import interfaces
from benchmarks.speeds.rates import catalogue, jobs, light, plain
from benchmarks.speeds.year import year

SEEDS = (101, 102, 103)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--seeds", nargs="+", type=int, default=SEEDS)
    parser.add_argument("--night", metavar="DB", help="an existing one is used, and a missing one is made")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        set_hypothesis_home_dir(name)
        folder, seeds = Path(name), given.seeds
        night = Path(given.night or folder / "night.db")
        parts: dict[str, Callable[[], Iterator[str]]] = {
            "first_minute": lambda: first_minute(folder, seeds),
            "ten_minutes": lambda: ten_minutes(folder, seeds, night),
            "diff": lambda: diff(folder, seeds),
            "catalogue": lambda: catalogue(folder, seeds, night),
            "light": lambda: light(folder, seeds, night),
            "watching": lambda: watching(folder, seeds, night),
            "plain": lambda: plain(folder),
            "jobs": lambda: jobs(folder),
            "interfaces": lambda: interfaces(folder),
            "year": lambda: year(folder, str(night)),
        }
        if strange := set(given.parts) - parts.keys():
            parser.error(f"there is no part {min(strange)!r}. The parts are {', '.join(parts)}")
        for part in given.parts or parts:
            if part in ("catalogue", "light", "watching", "year") and not night.exists():
                parser.error(f"{part} needs --night, or ten_minutes before it")
            for line in parts[part]():
                print(line, flush=True)


if __name__ == "__main__":
    main()
