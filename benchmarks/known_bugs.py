"""Recall on bugs that are really in released Paddle wheels: an unsteered campaign for each operator and release.

    python -m benchmarks.known_bugs LIST.toml [--seconds 20] [--seed 1]

The list has `[[bug]]` tables with `op`, `kinds`, `release` and `note`, and perhaps a `subject` or a `reference`.
Only the operator's name reaches the campaign, which runs with `--big` if the note says "big-tensor". Graphs and
programs get three times the seconds. The patterns `call_has` and `call_lacks` tell a bug from the operator's others.
`--first N` reads only so many bugs.
Another release needs `make .venv-paddle-RELEASE/installed`.
"""

import argparse
import re
import sys
import tempfile
import tomllib
from importlib.metadata import version
from pathlib import Path
from typing import Any

import opfuzz

BIG = "3GB"
GRAPHS = 3  # times the seconds, for graphs and programs
ROOT = Path(__file__).parent.parent


def subject_of(bug: dict[str, Any]) -> str:
    place, release = bug.get("subject", "paddle:cpu"), bug["release"]
    if release == version("paddlepaddle"):
        return place
    environment = ROOT / f".venv-paddle-{release}"
    if not environment.exists():
        sys.exit(f"Paddle {release} is not installed. Run: make {environment.name}/installed")
    return f"{place}@{environment}"


def _is_slow(bug: dict[str, Any]) -> bool:
    return "-" in bug.get("subject", "").partition(":")[0] or bug["op"].startswith("program.")


def shows(bug: dict[str, Any], finding: opfuzz.FindingSummary) -> bool:
    has, lacks = (
        re.search(bug.get(key, none), finding.call) for key, none in (("call_has", ""), ("call_lacks", "(?!)"))
    )
    return finding.kind in bug["kinds"] and bool(has) and not lacks


def findings_of(
    op: str, subject: str, reference: str | None, big: str | None, seconds: float, seed: int
) -> list[opfuzz.FindingSummary]:
    """An operator or a target that opfuzz lacks has none."""
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder) / "campaign.db"
        try:
            opfuzz.run(op, time=seconds, seed=seed, subject=subject, reference=reference, big=big, db=db)
        except opfuzz.InputError as error:
            print(f"Cannot run {op} on {subject}: {error}")
            return []
        return opfuzz.findings(db=db)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("list", type=argparse.FileType(encoding="utf-8-sig"))
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--first", type=int, metavar="N")
    options = parser.parse_args()
    bugs = tomllib.loads(options.list.read())["bug"][: options.first]
    subjects = list(map(subject_of, bugs))
    campaigns: dict[tuple[str, str, str | None, str | None], list[opfuzz.FindingSummary]] = {}
    found = 0
    for bug, subject in zip(bugs, subjects, strict=True):
        op, big = bug["op"], BIG if "big-tensor" in bug["note"] else None
        key = op, subject, bug.get("reference"), big
        if key not in campaigns:
            campaigns[key] = findings_of(*key, options.seconds * (GRAPHS if _is_slow(bug) else 1), options.seed)
        matches = [finding for finding in campaigns[key] if shows(bug, finding)]
        found += bool(matches)
        print(f"{'found ' if matches else 'MISSED'} {bug['release']} {op}: {bug['note']}", flush=True)
        for finding in matches:  # a reader can tell whether it is that bug, or another of its kind
            print(f"         {finding.title}")
    print(f"{found} of {len(bugs)} found ({found / len(bugs):.0%}), at {options.seconds:g} s for each operator.")


if __name__ == "__main__":
    main()
