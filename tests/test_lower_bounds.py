"""The product works with the lowest version of each dependency that pyproject.toml allows."""

import json
import subprocess
import tomllib

import httpx
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from tests.commands import OPFUZZ
from tests.conftest import missing
from tests.servers import ROOT, free_port, wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def programs():
    if not (ROOT / ".venv-lowest/installed").exists():
        missing("needs `make lowest`")
    return ROOT / ".venv-lowest/bin"


def test_the_environment_has_each_lower_bound(programs):
    listed = json.loads(subprocess.check_output([programs / "pip", "list", "--format", "json"]))
    installed = {canonicalize_name(each["name"]): Version(Version(each["version"]).public) for each in listed}
    declared = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    bounds = {each.name: Version(own.version) for each in declared for own in each.specifier if own.operator == ">="}
    del bounds["paddlepaddle"], bounds["torch"]  # see the Makefile
    assert {name: installed[name] for name in bounds} == bounds


def test_a_campaign_runs_and_can_be_read(programs, service, tmp_path):
    command = programs / "python", *OPFUZZ[1:]

    def call(*args):
        process = service.start([*command, *args])
        assert process.wait(200) == 0, process.log()
        return process.log()

    service.start_worker("--jobs", 1, command=(*command, "worker"))
    (tmp_path / "opfuzz.toml").write_text(
        'name = "scans"\nschedule = "@daily"\nops = ["cumprod"]\ncases = 800\nseed = 1'
    )
    call("campaign", "start", "--config", "opfuzz.toml", "--wait")
    call("db", "backup", "local.db")
    call("run", "--ops", "erf,sum", "--reference", "numpy:cpu", "--cases", 400, "--jobs", 1, "--db", "local.db")
    (tmp_path / "OWNERS").write_text("cumprod @ada\n")
    call("owners", "OWNERS")
    assert "cumprod" in call("findings", "--assignee", "ada")
    assert "Exported" in call("export", "--all", "--db", "local.db")

    port = free_port()
    server = service.start([*command, "serve", "--port", port])
    wait_until(lambda: str(port) in server.log())
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", transport=httpx.HTTPTransport(retries=6)) as client:
        paths = ("/", "/findings", "/findings/1", "/campaigns/1", "/api/findings", "/openapi.json", "/metrics")
        assert {path: client.get(path).status_code for path in paths} == dict.fromkeys(paths, 200)
