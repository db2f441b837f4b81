"""Time of filtered queries over 100,000 findings, on SQLite and PostgreSQL, beside the query that filters nothing.

The rows are copies of a real campaign's findings with their evidence, spread over 100 nights and all statuses. Half
of them join an earlier finding's group.
"""

import tempfile
import time
from datetime import timedelta
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

from sqlalchemy import insert, select, text

import opfuzz
from opfuzz.inputs.filters import make_filters
from storage.database import Database
from storage.findings.queries import find
from storage.tables.base import Base, now
from storage.tables.campaigns import BuildRow, CampaignRow, PairRow, ShareRow
from storage.tables.findings import STATUSES, ChangeRow, EvidenceRow, FindingRow, SightingRow
from tests.servers import PostgreSQL

FINDINGS, NIGHTS, ROUNDS = 100_000, 100, 7
QUERIES: dict[str, dict[str, Any]] = {
    "--op cumprod": {"op": "cumprod"},
    "--kind crash --status new": {"kind": "crash", "status": "new"},
    "--status regressed": {"status": "regressed"},
    "--since 1d": {"since": "1d"},
    "--campaign 50": {"campaign": 50},
    "--dtype int16 --kind dtype": {"dtype": "int16", "kind": "dtype"},
    "--device cuda": {"device": "cuda"},
    "--search sigfpe": {"search": "sigfpe"},
    "--search nowhere": {"search": "nowhere"},
    "(no filter)": {},
}


def rows_of(database: Database, table: type[Base]) -> list[dict[str, Any]]:
    with database.reading() as session:
        return [dict(row) for row in session.execute(select(table.__table__)).mappings()]


def fill(database: Database, source: Database) -> None:
    random, [campaign] = Random(0), rows_of(source, CampaignRow)
    real, evidence = rows_of(source, FindingRow), {row["finding_id"]: row for row in rows_of(source, EvidenceRow)}
    starts = {night: now() - timedelta(days=NIGHTS - night, hours=8) for night in range(1, NIGHTS + 1)}
    tables: dict[type[Base], list[dict[str, Any]]] = {
        BuildRow: rows_of(source, BuildRow),
        CampaignRow: [
            campaign | {"id": n, "started": at, "ended": at + timedelta(hours=8)} for n, at in starts.items()
        ],
        **{t: [row | {"campaign_id": n} for row in rows_of(source, t) for n in starts] for t in (PairRow, ShareRow)},
        **{table: [] for table in (FindingRow, EvidenceRow, SightingRow, ChangeRow)},
    }
    for number in range(1, FINDINGS + 1):
        model, night = random.choice(real), 1 + (number - 1) * NIGHTS // FINDINGS
        seen = {"first_campaign_id": night, "first_seen": starts[night] + timedelta(hours=1)}
        varied = {"status": random.choice(STATUSES), "subject": "paddle:cuda" if number % 20 == 0 else "paddle:cpu"}
        varied["group_id"] = number if number % 2 else random.randint(1, number)
        tables[FindingRow].append(model | seen | varied | {"id": number, "signature": str(number)})
        tables[EvidenceRow].append(evidence[model["id"]] | {"finding_id": number})
        tables[SightingRow] += [
            {"finding_id": number, "campaign_id": met, "subject_build_id": 1, "reference_build_id": 2}
            for met in range(night, min(night + 3, NIGHTS + 1))
        ]
        at = starts[min(night + 2, NIGHTS)] + timedelta(hours=2)
        change = {"finding_id": number, "old": "new", "new": varied["status"], "note": "", "at": at}
        tables[ChangeRow] += [change] * (varied["status"] != "new")
    for table, rows in tables.items():
        with database.writing() as session:
            session.execute(insert(table.__table__), rows)
    if database.url.get_backend_name() == "postgresql":
        with database.reading() as session:  # as its autovacuum would within a minute
            session.connection(execution_options={"isolation_level": "AUTOCOMMIT"}).execute(text("VACUUM ANALYZE"))


def measure(url: str, source: Database) -> dict[str, tuple[int, float]]:
    results = {}
    with Database(url) as database:
        fill(database, source)
        for name, options in QUERIES.items():
            filters, seconds = make_filters(**options), []
            for _ in range(ROUNDS):
                start = time.perf_counter()
                matches = len(database.read(find, filters))
                seconds.append(time.perf_counter() - start)
            results[name] = matches, median(seconds)
    return results


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        opfuzz.run(cases=40_000, seed=1, db=Path(folder) / "real.db")
        server = PostgreSQL()
        try:
            with Database(f"{folder}/real.db") as source:
                sqlite, postgresql = (measure(url, source) for url in (f"{folder}/many.db", server.new_database()))
        finally:
            server.remove()
    print(f"{'median of ' + str(ROUNDS):28} {'matches':>8} {'SQLite':>9} {'PostgreSQL':>11}")
    for name, (matches, seconds) in sqlite.items():
        print(f"{name:28} {matches:>8,} {seconds * 1000:>6.0f} ms {postgresql[name][1] * 1000:>8.0f} ms")


if __name__ == "__main__":
    main()
