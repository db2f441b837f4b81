"""Time of each web page with 100,000 findings, on SQLite and PostgreSQL, beside `/healthz`.

The database is that of `benchmarks.queries`. A real server answers, and the time includes HTTP and compression.
"""

import tempfile
import time
from statistics import median

import opfuzz
from benchmarks.queries import ROUNDS, fill
from storage.database import Database
from tests.servers import PostgreSQL
from tests.web import serving

PATHS = (
    *("/", "/findings", "/findings?page=500", "/findings?ungrouped=true", "/findings?search=sigfpe"),
    *("/findings?search=paddle", "/findings?kind=crash&status=new", "/findings?dtype=float32", "/findings?campaign=50"),
    *("/findings/50000", "/coverage", "/campaigns", "/campaigns/100", "/metrics", "/healthz"),
)


def measure(url: str, source: Database) -> dict[str, float]:
    def seconds(path: str) -> float:
        start = time.perf_counter()
        client.get(path).raise_for_status()
        return time.perf_counter() - start

    with Database(url) as database:
        fill(database, source)
    with serving(url) as client:
        return {path: median(seconds(path) for _ in range(ROUNDS)) for path in PATHS}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        opfuzz.run(cases=40_000, seed=1, db=f"{folder}/real.db")
        server = PostgreSQL()
        try:
            with Database(f"{folder}/real.db") as source:
                sqlite, postgresql = (measure(url, source) for url in (f"{folder}/many.db", server.new_database()))
        finally:
            server.remove()
    print(f"{'median of ' + str(ROUNDS):34} {'SQLite':>9} {'PostgreSQL':>11}")
    for path in PATHS:
        print(f"{path:34} {sqlite[path] * 1000:>6.0f} ms {postgresql[path] * 1000:>8.0f} ms")


if __name__ == "__main__":
    main()
