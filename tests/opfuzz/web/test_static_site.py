from opfuzz.actions.details import load_details
from opfuzz.formats.exports import exported
from opfuzz.web.static_site import write_site
from storage.database import Database
from storage.findings.queries import Filters, find


def test_each_finding_gets_its_page_and_its_own_exports_and_progress_counts_the_pages(campaign_db, tmp_path):
    steps = []
    with Database(str(campaign_db), read_only=True) as database:
        files = write_site(database, tmp_path, on_progress=lambda *step: steps.append(step))
        for each in database.read(find, Filters()):
            assert f"<title>#{each.id} " in (tmp_path / f"finding-{each.id}.html").read_text()
            script = exported(load_details(database, each.id), "script")
            assert (tmp_path / f"finding-{each.id}-script.py").read_text() == script
    pages = len(list(tmp_path.glob("*.html")))
    assert files == len(list(tmp_path.iterdir()))
    assert steps[-1] == (pages, pages)
