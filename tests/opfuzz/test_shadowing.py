"""A user's own module may have the name of one of opfuzz's packages."""

import subprocess
import sys

import pytest

HIDERS = ["strategies.py", "fuzzer.py", "storage.py", "workers/__init__.py"]
SCRIPT = """
import opfuzz
try:
    opfuzz.run("sin", cases=10)
except Exception as error:
    print(error)
"""


def beside(folder, hider, *arguments):
    (folder / hider).parent.mkdir(exist_ok=True)
    (folder / hider).write_text("raise SystemExit('a file of the user was imported')")
    (folder / "script.py").write_text(SCRIPT)
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, cwd=folder)


@pytest.mark.parametrize("hider", HIDERS)
def test_run_names_the_file_that_hides_a_package_in_one_line(tmp_path, hider):
    done = beside(tmp_path, hider, "script.py")
    assert (done.stderr, done.stdout.count("\n")) == ("", 1)
    assert done.stdout.startswith(f"{tmp_path / hider} hides opfuzz's own package")


def test_a_folder_of_data_hides_nothing(tmp_path):
    done = beside(tmp_path, "storage/notes.py", "-c", "import opfuzz; print(opfuzz.findings())")
    assert (done.stdout, done.stderr) == ("[]\n", "")


@pytest.mark.parametrize("hider", HIDERS)
def test_the_command_works_beside_such_a_file(tmp_path, hider):
    done = beside(tmp_path, hider, "-m", "opfuzz", "ops", "--op", "sin")
    assert done.returncode == 0, done.stderr
    assert "sin" in done.stdout, done.stderr
