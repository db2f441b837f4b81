import pytest
from sqlalchemy import delete

from storage.database import Database
from storage.tables.base import Base
from tests.opfuzz.web.templates.steps import fill
from tests.web import TOKEN, serving


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    path = tmp_path_factory.mktemp("team") / "team.db"
    with serving(path, OPFUZZ_TOKEN=TOKEN) as client, Database(str(path)) as database:
        yield str(client.base_url), database


@pytest.fixture
def database(server, finding):
    with server[1].writing() as session:
        for table in reversed(Base.metadata.sorted_tables):
            session.execute(delete(table))
    fill(server[1], finding)
    return server[1]


@pytest.fixture
def go(server, database, page):
    return lambda path: page.goto(server[0] + path)
