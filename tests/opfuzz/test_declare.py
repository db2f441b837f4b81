"""A user's own operators, installed as docs/operators.md says."""

import json
import re
import subprocess
import sys

import pytest

from tests.commands import opfuzz, opfuzz_json, run_script
from tests.plugins import DECLARATION, install_plugin

KERNEL_THAT_IGNORES_BETA = "import paddle\n\ndef swish(x, beta):\n    return x * paddle.nn.functional.sigmoid(x)\n"


@pytest.fixture
def install(tmp_path, monkeypatch):
    (tmp_path / "my_kernels.py").write_text(KERNEL_THAT_IGNORES_BETA)
    return lambda declaration: install_plugin(declaration, tmp_path, monkeypatch)


@pytest.mark.slow
def test_the_example_finds_the_bug_in_a_users_kernel(install, tmp_path):
    install(DECLARATION)
    opfuzz_json("run", "--ops", "my.swish", "--cases", 800, "--seed", 1, "--jobs", 1)
    [finding] = opfuzz_json("findings", "--kind", "value", "--search", "beta", "--dtype", "float32")
    assert finding["call"].endswith("my_kernels.swish(x, 0.5)")
    [written] = opfuzz_json("export", finding["id"], "--out", tmp_path)
    assert run_script(written["path"]).returncode == 1


@pytest.mark.slow
@pytest.mark.parametrize("reference", ["torch:cpu", "numpy:cpu"])
def test_a_numpy_mapping_serves_either_reference(install, reference):
    install(re.sub('torch=".*"', 'numpy="{x} / (1 + np.exp(-{beta} * {x}))"', DECLARATION))
    options = ("--reference", reference, "--cases", 400, "--seed", 1, "--jobs", 1)
    assert opfuzz_json("run", "--ops", "my.swish", *options)["compared"] > 100
    assert opfuzz_json("findings", "--kind", "value", "--search", "beta")


@pytest.mark.parametrize(
    ("declaration", "cause"),
    [
        ("import not_installed", "cannot be loaded: ModuleNotFoundError"),
        ("OPERATORS = 3", "neither an operator nor a list"),
        (DECLARATION.replace("my.swish", "cumsum"), "that name is taken"),
        (DECLARATION.replace("my.swish", "a/b"), "Use letters, digits"),
        (re.sub('torch=".*",', "", DECLARATION), "needs one reference"),
        ("from opfuzz.declare import Slot", "cannot import name 'Slot'"),
        ("from opfuzz import declare\ndeclare.Operator", "has no attribute 'Operator'"),
        (
            "from opfuzz.declare import arguments\narguments('x', rules=())",
            "rules= is neither a trait of a strategy, such as breaks=",
        ),
    ],
    ids=range(8),
)
def test_a_broken_plugin_is_named(install, declaration, cause):
    install(declaration)
    done = opfuzz("ops")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "the plugin my_ops" in done.stderr
    assert cause in done.stderr


PROPERTY = """
import opfuzz
from hypothesis import given
given(opfuzz.cases("my.swish"))(lambda case: opfuzz.assert_agrees(case))()
"""
UNTESTED = "your operator my.swish was not tested, because the subject lacks the function: ModuleNotFoundError"


@pytest.mark.slow
def test_a_misspelt_import_fails_the_run_and_keeps_the_other_results(install):
    install(DECLARATION.replace("import my_kernels", "import my_kernles"))
    done = opfuzz("run", "--ops", "my.swish,sin", "--cases", 400, "--seed", 1, "--jobs", 1, "--json")
    assert done.returncode == 3
    assert json.loads(done.stdout)["compared"] > 100
    assert done.stderr.endswith(f"opfuzz: {UNTESTED}: No module named 'my_kernles'\n")
    [warning] = json.loads(opfuzz("campaign", "status", "--json").stdout)["warnings"]
    assert warning.startswith("no case of my.swish was compared")
    [coverage] = opfuzz_json("ops", "--coverage", "--op", "my.swish")
    assert [(each["cases"], "my_kernles" in each["example"]) for each in coverage["not_compared"]] == [
        (coverage["cases"], True)
    ]
    assert "lacks the function: ModuleNotFoundError" in opfuzz("ops", "--coverage").stdout


@pytest.mark.slow
def test_a_misspelt_import_fails_a_property(install):
    install(DECLARATION.replace("import my_kernels", "import my_kernles"))
    done = subprocess.run([sys.executable, "-c", PROPERTY], capture_output=True, text=True)
    assert done.returncode == 1, done.stderr
    assert UNTESTED in done.stderr, done.stderr
