"""A machine that is full, slow or odd gives an error that names the cause, and never the exit code of a finding."""

import errno
import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from opfuzz.formats.whole_files import write_file
from strategies.errors import InputError
from tests.commands import OPFUZZ, opfuzz
from tests.interpreters import python_with
from tests.mounts import full, opfuzz_on, with_room_for
from tests.servers import family, is_alive, wait_until

WRONG_DTYPE = 'paddle.cumprod(Tensor([3], "int32"), 0)'


def writing_to(stdout, *args, **options):
    return subprocess.run([*OPFUZZ, *map(str, args)], stdout=stdout, stderr=subprocess.PIPE, text=True, **options)


@pytest.mark.parametrize("args", [("findings",), ("show", 1, "--json"), ("export", 1, "--out", "-")], ids=str)
def test_a_full_stdout_is_named(campaign_db, args):
    with Path("/dev/full").open("w") as device:
        done = writing_to(device, *args, "--db", campaign_db)
    assert (done.returncode, done.stderr) == (3, "opfuzz: cannot write to stdout: No space left on device.\n")


@pytest.mark.parametrize("args", [("--help",), ("ops", "--json")], ids=str)
def test_a_closed_pipe_ends_a_command_in_silence(args, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    done = writing_to(writer, *args, cwd=tmp_path)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


def test_a_latin_1_terminal_gets_escapes(db):
    opfuzz("triage", 1, "--note", "已修复 é", "--db", db)
    done = opfuzz("show", 1, "--db", db, env=os.environ | {"PYTHONIOENCODING": "latin-1"}, encoding="latin-1")
    assert done.returncode == 0
    assert done.stderr == ""
    assert r"\u5df2\u4fee\u590d é" in done.stdout


def test_a_file_that_cannot_be_written_whole_keeps_its_earlier_text(tmp_path):
    (script := tmp_path / "finding.py").write_text("earlier")

    def parts():
        yield b"half of it"
        raise OSError(errno.ENOSPC, "No space left on device")

    for path in (script, tmp_path / "new.py"):
        with pytest.raises(InputError, match="No space left"):
            write_file(path, parts())
    assert (list(tmp_path.iterdir()), script.read_text()) == ([script], "earlier")


def test_an_export_to_a_full_disk_is_named(campaign_db, tmp_path):
    done = opfuzz_on(full(tmp_path), "export", 1, "--db", campaign_db, "--out", tmp_path)
    assert done.returncode == 2
    assert done.stderr.endswith(": No space left on device.\n")


def test_a_full_tmpdir_is_named(tmp_path):
    (folder := tmp_path / "temporary").mkdir()
    (calls := tmp_path / "calls.txt").write_text(
        "".join(f'paddle.abs(Tensor([{n * n}], "int32"))\n' for n in range(5000))
    )
    done = opfuzz_on(with_room_for(8, folder), "check", calls, cwd=tmp_path, env=os.environ | {"TMPDIR": str(folder)})
    cause = f"opfuzz: No space left on device: free some in {folder}, or set TMPDIR to another folder.\n"
    assert (done.returncode, done.stderr) == (3, cause)


@pytest.mark.slow
def test_a_target_that_saves_models_is_refused_without_room_for_them(tmp_path):
    (folder := tmp_path / "temporary").mkdir()
    run = "run", "--subject", "paddle-inference:cpu", "--ops", "abs", "--cases", 10, "--jobs", 1
    done = opfuzz_on(with_room_for(64, folder), *run, cwd=tmp_path, env=os.environ | {"TMPDIR": str(folder)})
    assert done.returncode == 3
    assert f"has no space left in {folder}" in done.stderr


@pytest.mark.slow
def test_a_check_needs_no_room_in_dev_shm(tmp_path):
    done = opfuzz_on(full("/dev/shm"), "check", WRONG_DTYPE, "--fail-on", "any", "--json", cwd=tmp_path)
    assert (done.returncode, json.loads(done.stdout)["outcomes"]["finding"]) == (1, 1)


@pytest.mark.parametrize("number", [signal.SIGINT, pytest.param(signal.SIGKILL, marks=pytest.mark.slow)], ids=str)
def test_a_signal_during_a_slow_import_leaves_no_process_and_no_folder(tmp_path, number):
    (folder := tmp_path / "temporary").mkdir()
    python = python_with(tmp_path / "slow", f"open({str(tmp_path / 'started')!r}, 'w'); import time; time.sleep(600)")
    command = [*OPFUZZ, "run", "--subject", f"paddle-inference:cpu@{python}", "--ops", "abs", "--jobs", "1"]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | {"TMPDIR": str(folder)}) as process:
        wait_until((tmp_path / "started").exists)
        everyone = family(process.pid)
        process.send_signal(number)
    wait_until(lambda: not any(map(is_alive, everyone)), 30)
    assert (process.returncode, list(folder.iterdir())) == (130 if number == signal.SIGINT else -9, [])
