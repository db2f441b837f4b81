import fcntl
import os
import sqlite3
from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings

from fuzzer.execution.starting import start_pair
from fuzzer.footprints.lookout import SWITCH
from fuzzer.search.survey import watching
from fuzzer.targets.target import parse_target
from opfuzz.actions.details import load_details
from storage.database import Database
from storage.findings.queries import Filters, find
from tests.commands import opfuzz_json
from tests.servers import PASSWORD, ROOT, PostgreSQL, Processes, Redis, find_program

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# Whether a campaign is watched depends on what the cache holds. The tests of that use the fixture `watched`.
os.environ.setdefault(SWITCH, "off")


SLOW_FIXTURES = {"server_programs", "old_paddle", "watched"}
# These start first, or one of them ends alone on its core long after all others.
LONGEST = ("tests/workers/", "tests/opfuzz/cli/", "tests/releases/")


def pytest_collection_modifyitems(items):
    """A test that needs a server, an old release or an index is slow, without saying so itself."""
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker("slow")
    items.sort(key=lambda item: not item.nodeid.startswith(LONGEST))


def missing(reason):
    """CI installs all that the tests need, so there a skip would hide a fault."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def pair():
    with start_pair(parse_target("paddle:cpu"), parse_target("torch:cpu")) as pair:
        yield pair


@pytest.fixture(scope="module")
def watched():
    """Footprints are taken, and the installed Paddle is indexed."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(SWITCH, "on")
        with watching(parse_target("paddle:cpu")) as sandbox:
            yield sandbox


@pytest.fixture(scope="session")
def campaign_db(tmp_path_factory):
    """The database of one real campaign. Tests that write use `db`."""
    own = tmp_path_factory.getbasetemp()
    path = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "campaign.db"  # one for all processes
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            ops = "cumprod,remainder,logsumexp,sign,prod"
            opfuzz_json("run", "--ops", ops, "--cases", 6000, "--seed", 1, "--db", path)
    return path


@pytest.fixture
def db(campaign_db, tmp_path):
    path = tmp_path / "copy.db"
    with closing(sqlite3.connect(campaign_db)) as source, closing(sqlite3.connect(path)) as copy:
        source.backup(copy)
    return path


@pytest.fixture(scope="session")
def finding(campaign_db):
    """cumprod keeps int32."""
    with Database(str(campaign_db)) as source:
        return load_details(source, source.read(find, Filters(ops=["cumprod"], kinds=["dtype"]))[0].id).finding


@pytest.fixture(scope="session")
def old_paddle():
    def target(release):
        python = ROOT / f".venv-paddle-{release}" / "bin" / "python"
        if not python.exists():
            missing(f"needs Paddle {release}, which `make test-all` installs")
        return f"paddle:cpu@{python}"

    return target


@pytest.fixture(scope="session")
def server_programs():
    if absent := [name for name in ("redis-server", "initdb") if not find_program(name)]:
        missing(f"needs {' and '.join(absent)}: `apt-get install redis-server postgresql`")


@pytest.fixture(scope="session")
def postgresql(server_programs):
    server = PostgreSQL()
    yield server
    server.remove()


@pytest.fixture
def broker(server_programs, tmp_path):
    server = Redis(tmp_path)
    yield server
    server.stop()


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return str(tmp_path / "new.db")
    return request.getfixturevalue("postgresql").new_database()


@pytest.fixture
def database(database_url):
    with Database(database_url) as database:
        yield database


@pytest.fixture
def service(postgresql, broker, tmp_path):
    """Starts opfuzz's processes on a new database and an empty broker. Their short lease makes a death show soon."""
    settings = {"OPFUZZ_DB": postgresql.new_database(), "OPFUZZ_BROKER": broker.url, "OPFUZZ_LEASE": "4s"}
    processes = Processes(tmp_path, settings)
    yield processes
    processes.close()
    assert PASSWORD not in processes.logs()
    assert "fault in opfuzz" not in processes.logs()
