import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from fuzzer.pair import Pair
from fuzzer.targets import parse_target
from tests.commands import opfuzz_json

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def pair():
    with Pair(parse_target("paddle:cpu"), parse_target("torch:cpu")) as pair:
        yield pair


@pytest.fixture(scope="session")
def campaign_db(tmp_path_factory):
    """The database of one real campaign. Tests that write use `db`."""
    path = tmp_path_factory.mktemp("campaign") / "opfuzz.db"
    opfuzz_json("run", "--ops", "cumprod,remainder,logsumexp,sign,prod", "--cases", 30000, "--seed", 1, "--db", path)
    return path


@pytest.fixture
def db(campaign_db, tmp_path):
    path = tmp_path / "copy.db"
    with closing(sqlite3.connect(campaign_db)) as source, closing(sqlite3.connect(path)) as copy:
        source.backup(copy)
    return path


@pytest.fixture
def old_paddle():
    def target(release):
        python = ROOT / f".venv-paddle-{release}" / "bin" / "python"
        if not python.exists():
            (pytest.fail if os.environ.get("CI") and release == "3.0.0" else pytest.skip)(
                f"needs `make test RELEASES={release}`"
            )
        return f"paddle:cpu@{python}"

    return target
