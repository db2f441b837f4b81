import shutil

import pytest

from fuzzer.execution.installation import Installation
from fuzzer.execution.starting import start_pair
from fuzzer.targets.target import parse_target
from strategies.errors import UnavailableError
from tests.cases import case, respelled, t
from tests.engine import investigated
from tests.interpreters import python_with_own_paddle

FILES = {"__init__.py": "a = 1", "nn/conv.py": "b = 2", "libs/libphi.so.1": "native", "include/api.h": "int c;"}


@pytest.fixture
def library(tmp_path):
    for name, text in FILES.items():
        (tmp_path / "library" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "library" / name).write_text(text)
    return tmp_path / "library"


def installed(folder):
    return Installation(str(folder), (".py",))


def test_a_copy_in_another_place_is_the_same_build(library, tmp_path):
    copy = shutil.copytree(library, tmp_path / "copy", copy_function=shutil.copy)
    (copy / "__pycache__").mkdir()
    (copy / "__pycache__/conv.py").touch()
    (copy / "include/api.h").write_text("not asked for")
    assert installed(copy).fingerprint == installed(library).fingerprint


@pytest.mark.parametrize("name", ["nn/conv.py", "libs/libphi.so.1"])
def test_an_edit_that_keeps_the_size_makes_another_build(library, name):
    before = installed(library)
    (library / name).write_text(FILES[name].upper())
    assert installed(library).fingerprint != before.fingerprint


def test_the_end_of_a_long_native_library_counts(library):
    fingerprints = set()
    for end in (b"a", b"b"):
        (library / "libs/libphi.so.1").write_bytes(bytes(3 << 20) + end)
        fingerprints.add(installed(library).fingerprint)
    assert len(fingerprints) == 2


def test_a_removed_file_is_named(library):
    before = installed(library)
    assert before.changed_file() is None
    (library / "nn/conv.py").unlink()
    assert before.changed_file() == str(library / "nn/conv.py")


@pytest.mark.slow
def test_a_failure_of_a_target_that_lost_a_file_is_no_finding(tmp_path):
    python = python_with_own_paddle(tmp_path, {"late.py": "from paddle import sin"})
    op = respelled("sin", paddle="from paddle import late\nlate.sin({x})")
    with start_pair(parse_target(f"paddle:cpu@{python}"), parse_target("torch:cpu")) as pair:
        (tmp_path / "paddle/late.py").unlink()
        with pytest.raises(UnavailableError, match=r"changed while it ran, such as .*late\.py"):
            investigated(pair, op, case("sin", x=t([1])))
