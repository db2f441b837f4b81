import importlib.util
import os
import re
import shutil
from pathlib import Path

import pytest

from fuzzer.execution.starting import start_pair
from fuzzer.export.gtest import gtest
from fuzzer.targets.paddle.backends.cpp import COMPAT
from fuzzer.targets.target import parse_pair
from strategies.catalogue import select
from strategies.model.cpp_call import CppCall
from tests import cases
from tests.commands import opfuzz, opfuzz_json, run_gtest, run_script
from tests.conftest import missing
from tests.engine import findings_of

pytestmark = pytest.mark.slow

HEADERS = Path(importlib.util.find_spec("paddle").origin).parent / COMPAT
# They give Paddle's own tensor, which libtorch has no word for, or need a GPU.
NO_COUNTERPART = {"_PD_GetInner", "record_stream"}


def planted(source):
    return cases.planted("None", "False", cpp=(CppCall("planted", "tensor x", source),))


@pytest.fixture(scope="module", autouse=True)
def cache(tmp_path_factory):
    if not (shutil.which("c++") and Path("/usr/include/gtest").exists()):
        missing("needs a compiler and GoogleTest: `apt-get install g++ libgtest-dev`")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder := tmp_path_factory.mktemp("cache")))
        yield folder / "opfuzz"


def test_the_catalogue_calls_each_operator_and_method_of_the_headers():
    source = "\n".join(f"{call.api} {call.source}" for op in select(None) for call in op.cpp)
    operators = {path.stem for path in (HEADERS / "ATen" / "ops").glob("*.h")}
    classes = "".join((HEADERS / "ATen" / "core" / name).read_text() for name in ("TensorBase.h", "TensorBody.h"))
    methods = set(re.findall(r"^  \w[\w:<>&*, ]* [&*]?([a-z_]\w*)\(", classes, re.MULTILINE))
    assert len(operators) > 10
    assert len(methods) > 30
    assert {name for name in operators | methods if not re.search(rf"(::|\.){name}\b", source)} <= NO_COUNTERPART


def test_a_campaign_compiles_once_and_its_exports_reproduce(cache, tmp_path):
    options = ("--subject", "paddle-cpp:cpu", "--ops", "abs,zeros_like,scatter_reduce", "--seed", 1, "--jobs", 1)
    assert opfuzz_json("run", *options, "--cases", 900, uncompared=["scatter_reduce"], cwd=tmp_path)["compared"] > 400
    compiled = {path: path.stat().st_mtime_ns for path in cache.glob("*.so")}
    opfuzz_json("recheck", cwd=tmp_path)
    assert {path: path.stat().st_mtime_ns for path in cache.glob("*.so")} == compiled != {}

    [coverage] = opfuzz_json("ops", "--coverage", "--op", "scatter_reduce", cwd=tmp_path)
    assert coverage["absent"]
    assert opfuzz_json("findings", "--op", "scatter_reduce", cwd=tmp_path) == []
    found, *_ = opfuzz_json("findings", "--op", "zeros_like", "--kind", "dtype", cwd=tmp_path)
    assert found["reference"] == "torch-cpp:cpu"
    assert found["status"] == "new"
    assert "at::zeros_like(" in found["call"]
    [written] = opfuzz_json("export", found["id"], "--out", tmp_path, cwd=tmp_path)
    assert run_script(written["path"]).returncode == 1


def test_a_fault_in_a_call_is_one_finding_whose_gtest_fails_until_it_is_mended(monkeypatch, tmp_path):
    op = planted("x.dim() > 1 && x.numel() > 0 ? at::zeros(x.sizes(), x.options()) : x.clone()")
    monkeypatch.setattr("strategies.catalogue.select", lambda _: [op])  # one call compiles in seconds
    with start_pair(*parse_pair("paddle-cpp:cpu", "torch:cpu")) as pair:
        [found] = [each for each in findings_of(pair, op, cases=400) if "view" not in each.facts_by_key]
    assert found.kind == "value"
    assert "rank>=2" in found.facts_by_key
    assert found.case.elements == 1
    for each, words in ((op, "1 FAILED TEST"), (planted("x.clone()"), "[  PASSED  ] 1 test")):
        (path := tmp_path / "test.cpp").write_text(gtest(each, found, 1, "this build"))
        done = run_gtest(path)
        assert words in done.stdout, done.stderr


def test_without_a_compiler_it_says_what_to_install(tmp_path):
    env = os.environ | {"CXX": str(tmp_path / "none"), "XDG_CACHE_HOME": str(tmp_path)}
    done = opfuzz("run", "--subject", "paddle-cpp:cpu", "--ops", "abs", cwd=tmp_path, env=env)
    assert done.returncode == 3
    assert "apt-get install g++" in done.stderr
    assert "Traceback" not in done.stderr


def test_an_eager_finding_has_no_gtest(db):
    done = opfuzz("export", 1, "--format", "gtest", "--db", db)
    assert done.returncode == 2
    assert "has no gtest" in done.stderr
