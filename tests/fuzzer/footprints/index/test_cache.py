import os

import pytest

from fuzzer.footprints.index import cache


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


def test_a_file_is_made_once_and_by_one_at_a_time():
    def write(file):
        assert not cache.make("a", lambda _: pytest.fail("made twice at once"))
        file.write(b"whole")

    assert cache.make("a", write)
    assert cache.make("a", lambda _: pytest.fail("made again"))
    assert cache.used("a").read_bytes() == b"whole"


def test_an_interrupted_file_is_never_read():
    with pytest.raises(ZeroDivisionError):
        cache.make("a", lambda file: file.write(b"half of it") / 0)
    assert not cache.used("a").exists()
    cache.make("a", lambda file: file.write(b"whole"))
    assert cache.used("a").read_bytes() == b"whole"


def test_the_files_that_were_used_longest_ago_go_first(monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 25)
    for age, name in enumerate("ab"):
        cache.make(name, lambda file: file.write(bytes(10)))
        os.utime(cache.folder() / name, (age, age))
    cache.used("a")
    cache.make("c", lambda file: file.write(bytes(10)))
    assert sorted(each.name for each in cache.folder().iterdir()) == ["a", "c"]
