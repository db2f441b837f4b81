import os
import pty
import sys
from contextlib import contextmanager

from opfuzz.cli.progress import Meter

ERASE_LINE = "\x1b[2K"


@contextmanager
def stderr_into(ends, monkeypatch):
    with os.fdopen(ends[0], encoding="utf-8") as reader, os.fdopen(ends[1], "w", encoding="utf-8") as writer:
        monkeypatch.setattr(sys, "stderr", writer)
        yield reader
        monkeypatch.undo()


def test_a_log_gets_a_plain_line_in_the_middle_of_a_step(monkeypatch):
    with stderr_into(os.pipe(), monkeypatch) as log:
        meter = Meter(quiet=0)
        steps = meter.counting(range(1200), 1200, "finding", "read")
        assert [next(steps) for _ in range(3)] == [0, 1, 2]
        with meter:
            assert log.readline() == "2 of 1,200 findings read\n"


def test_a_quick_command_shows_nothing(capsys):
    with Meter("Reading", quiet=3600) as meter:
        meter.count(1, 2, "page", "written")
    assert capsys.readouterr() == ("", "")


def test_a_terminal_gets_a_bar_in_which_text_stays_text_and_which_ends_before_other_output(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    with stderr_into(pty.openpty(), monkeypatch) as terminal:
        meter = Meter(quiet=0)
        meter.show("1 of 2", 0.5, ["[red]a\x07title"])
        with meter:
            assert "[red]a title" in terminal.readline()
            assert "1 of 2" in terminal.readline()
            with meter.paused():
                print("a result", file=sys.stderr, flush=True)
        assert next(line for line in terminal if "a result" in line).endswith(f"{ERASE_LINE}a result\n")
