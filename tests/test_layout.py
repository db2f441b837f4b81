"""The tree stays easy to find one's way in. import-linter holds the order of the imports."""

import re
from collections import Counter

from tests.servers import ROOT

PACKAGES = ("strategies", "fuzzer", "storage", "workers", "opfuzz")
MOST_MODULES = 15


def test_no_folder_has_too_many_modules():
    folders = Counter(module.parent for package in PACKAGES for module in (ROOT / package).rglob("[!_]*.py"))
    del folders[ROOT / "storage/migrations/versions"]  # one list, in the order in which they run
    assert {folder: count for folder, count in folders.items() if count > MOST_MODULES} == {}


def test_each_folder_of_tests_mirrors_one_of_the_source():
    folders = {module.parent.relative_to(ROOT / "tests") for module in (ROOT / "tests").rglob("test_*.py")}
    assert [str(folder) for folder in folders if not (ROOT / folder).is_dir()] == ["releases"]


def test_each_path_that_the_docs_name_exists():
    pages = "".join(page.read_text() for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")])
    paths = set(re.findall(rf"\b(?:{'|'.join(PACKAGES)}|tests)/[a-z_/]*[a-z_]+(?:\.\w+|/)(?=[`\s])", pages))
    assert len(paths) > 20
    assert [path for path in paths if not (ROOT / path).exists()] == []
