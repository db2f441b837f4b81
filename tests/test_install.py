"""The installed product works away from the checkout."""

import json
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.commands import run_script
from tests.servers import ROOT

pytestmark = pytest.mark.slow


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_opfuzz_finds_and_exports(tmp_path, source):
    if source == "git" and not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    if source == "wheel":
        call(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path, cwd=ROOT)
    environment = tmp_path / "environment"
    call(sys.executable, "-m", "venv", "--without-pip", environment)
    # It borrows the dependencies. The checkout stays out of sight: a folder named in a .pth file has its own unread.
    [site] = environment.glob("lib/*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    what = next(tmp_path.glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    call(
        environment / "bin/python",
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--ignore-installed",
        what,
    )

    folder = tmp_path / "work"
    (folder / "storage").mkdir(parents=True)
    (folder / "workers.py").write_text("raise SystemExit('a file of the user was imported')")
    assert call(environment / "bin/python", "-Pc", "import fuzzer; print(fuzzer.__file__)").startswith(str(site))
    call(environment / "bin/opfuzz", "run", "--ops", "cumprod", "--cases", 1200, "--seed", 1, cwd=folder)
    written = json.loads(call(environment / "bin/opfuzz", "export", "--kind", "dtype", "--json", cwd=folder))
    assert "actual:   ['int32']" in run_script(folder / Path(written[0]["path"])).stdout
