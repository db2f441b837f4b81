"""The table of PyTorch's APIs, and a user's own lines of PyTorch."""

import json

import pytest

from tests.commands import opfuzz, opfuzz_json
from tests.interpreters import python_with_own_paddle
from tests.web import serving

pytestmark = pytest.mark.slow

OPS = ("--ops", "torch.cumsum,torch.erfinv,torch.cummax", "--cases", 1800, "--seed", 1)
LOSES_A_KEYWORD = """
_cumsum = cumsum
def cumsum(*args, **options):
    if "dim" in options:
        raise TypeError("cumsum() got an unexpected keyword argument 'dim'")
    return _cumsum(*args, **options)
"""
PORTED = """\
import torch
import torch.nn.functional as F

x = torch.arange(6.0).reshape(2, 3)
hot = F.one_hot(torch.tensor([0, 2]), 3)
y = torch.erfinv(input=x / 9)
z = torch.cumsum(x, dim=1)
optimizer = torch.optim.Rprop([torch.nn.Parameter(z)])
z.is_inference()
z += 1
"""
BARE = "import torch\ntorch.nn.functional.linear(torch.eye(2), torch.tensor([[1.0, 2.0], [3.0, 4.0]]))\n"


def test_the_table_has_each_spelling_and_shows_the_cell_that_a_build_loses(database_url, tmp_path):
    db = ("--db", database_url)

    def table(*options):
        return {row["api"]: row for row in opfuzz_json("ops", "--compat", *options, *db)}

    assert "No such call of PyTorch has run" in opfuzz("ops", "--compat", *db).stdout
    opfuzz_json("run", "--subject", "paddle-compat:cpu", *OPS, *db)
    rows = table()
    assert rows["torch.cumsum"]["spellings"]["dim="]["answer"] == "yes"
    assert rows["torch.erfinv"]["spellings"]["input="]["answer"] == "no"
    assert (rows["torch.cummax"]["state"], rows["torch.special.erfinv"]["state"]) == ("different", "absent")
    assert "Take `input=`." in opfuzz("ops", "--compat", "--tasks", *db).stdout
    assert not opfuzz_json("findings", "--search", "unexpected keyword", *db)

    later = python_with_own_paddle(tmp_path, {"__init__.py": LOSES_A_KEYWORD})
    opfuzz_json("run", "--subject", f"paddle-compat:cpu@{later}", *OPS, *db)
    assert [api for api, row in table().items() if row["state"] == "broke"] == ["torch.cumsum"]
    assert table("--campaign", 1)["torch.cumsum"]["spellings"]["dim="]["answer"] == "yes"
    with serving(database_url) as client:
        assert len(client.get("/api/compat").json()["rows"]) == len(table())
        assert "dim= (broke)" in client.get("/compat?state=broke").text
        assert "Take `dim=`." in client.get("/api/compat/tasks").text
        assert client.get("/api/compat?campaign=9").status_code == 404


def test_check_runs_a_line_of_pytorch_as_it_is_written_on_both_sides(tmp_path):
    lines = {
        'torch.cumsum(Tensor([2, 3],"float32"), dim=1)': "match",
        "torch.Tensor.add_(torch.ones(2), torch.ones(2))": "match",
        "torch.nn.functional.one_hot(torch.tensor([0, 2]), 3)": "finding",
        "torch.cummax(torch.randn(2, 3), 1)": "finding",
        "torch.erfinv(input=torch.zeros(2))": "unknown_op",
        "torch.nonsense(torch.zeros(2))": "unknown_op",
    }
    opfuzz_json("check", *lines, "--lines", "lines.jsonl", cwd=tmp_path)
    results = map(json.loads, (tmp_path / "lines.jsonl").read_text().splitlines())
    assert {each["call"]: each["outcome"] for each in results} == lines


def test_a_trace_names_the_lines_of_a_pytorch_script_that_behave_otherwise(tmp_path):
    (tmp_path / "ported.py").write_text(PORTED)
    done = opfuzz("trace", "--fail-on", "any", "--", "ported.py", cwd=tmp_path)
    differing, _, lacking = done.stdout.partition("These will raise")
    assert done.returncode == 1
    assert "ported.py:5" in differing
    assert "ported.py:6" in lacking
    assert "ported.py:7" not in done.stdout
    assert "ported.py:8: torch.optim.Rprop" in lacking
    assert "ported.py:9: torch.Tensor.is_inference: the subject lacks" in lacking
    assert "ported.py:10: torch.Tensor." in differing  # Paddle makes a new tensor


@pytest.mark.parametrize(("start", "outcome"), [("", "finding"), ("import torch.nn\n", "match")])
def test_a_trace_gives_paddle_the_imports_of_the_script(tmp_path, start, outcome):
    (tmp_path / "ported.py").write_text(start + BARE)
    opfuzz("trace", "--lines", "lines.jsonl", "--", "ported.py", cwd=tmp_path)
    assert json.loads((tmp_path / "lines.jsonl").read_text().splitlines()[-1])["outcome"] == outcome
