"""`opfuzz coverage`, and the gate on a Paddle with one instruction changed."""

from pathlib import Path

import pytest

from benchmarks.faults.machine_code import LIBRARY, Patched, slips_in
from benchmarks.native_recall import planted_build
from fuzzer.footprints.index import cache
from fuzzer.footprints.lookout import Lookout
from strategies.catalogue import OPERATORS, lookup
from tests.cases import backward, case, t
from tests.commands import opfuzz, opfuzz_json
from tests.web import serving

RUN = ("--ops", "cross,tanh", "--seed", 1, "--jobs", 1)
GRADIENT = "phi::CrossGradKernel<double, phi::CPUContext>"


@pytest.fixture(scope="module")
def night(watched, tmp_path_factory):
    opfuzz_json("run", *RUN, "--cases", 1600, "--db", path := tmp_path_factory.mktemp("night") / "night.db")
    return path


@pytest.fixture(scope="module")
def head(watched, tmp_path_factory):
    """The gradient of `cross` is wrong in float64, and a function that nothing calls is new."""
    code, patched = Lookout.of(watched).code, Patched(watched)
    function = next(each.copies[0] for each in code.outline.kernels if each.function == GRADIENT)
    number = code.libraries.index(LIBRARY)
    first = code.outline.first_blocks[function : function + 2] - sum(len(each.places) for each in code.parts[:number])
    library = Path(code.folder, LIBRARY).read_bytes()
    slips = (each for place in code.parts[number].places[slice(*first)].tolist() for each in slips_in(library, place))
    call = backward(case("cross", x=t([1, 2, 4], "float64"), y=t([3, 7, 5], "float64")))
    slip = next(each for each in slips if "mulsd" in each.about and patched.alters(each, lookup("cross"), [call]))
    return planted_build(
        tmp_path_factory.mktemp("head"), [slip], {"tensor/math.py": "\ndef unused(x):\n    return x\n"}
    )


def test_it_lists_kernels_by_dtype_and_python_with_the_largest_holes_first(night):
    found = opfuzz_json("coverage", "--db", night)
    kernels = {(each["name"], each["dtype"]): each for each in found["kernels"]}
    gradient, untried = kernels["cross_grad", "float64"], kernels["cumsum", "float32"]
    assert (found["cases"], gradient["backward"], gradient["operators"]) == (1600, True, ["cross"])
    assert gradient["blocks"] / 2 < gradient["ran"] <= gradient["blocks"]
    assert (untried["ran"], untried["operators"], untried["backward"], untried["out_of_reach"]) == (0, [], False, "")
    holes = [each["blocks"] - each["ran"] for each in opfuzz_json("coverage", "--holes", "--db", night)["kernels"]]
    assert holes == sorted(holes, reverse=True)
    assert holes[-1] > 0
    [cross] = [each for each in found["python"] if (each["file"], each["function"]) == ("tensor/linalg.py", "cross")]
    assert 0 < len(cross["missed"]) < cross["lines"]

    names = {
        each["name"] for each in opfuzz_json("coverage", "--op", "tanh", "--campaign", 1, "--db", night)["kernels"]
    }
    assert {"tanh", "tanh_grad", "tanh_triple_grad"} <= names
    assert "cross" not in names
    assert "Backward kernels, one for each dtype: " in opfuzz("coverage", "--db", night).stdout
    with serving(night) as client:
        assert client.get("/api/coverage/code").json() == found
        assert "The kernels with the largest holes" in client.get("/coverage").text


def test_a_run_before_the_index_is_answered_from_its_witnesses(watched, tmp_path, monkeypatch):
    (tmp_path / "opfuzz").mkdir()
    for part in cache.folder().glob("*.npz"):  # all but the outline, which is quick to make
        (tmp_path / "opfuzz" / part.name).symlink_to(part)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    opfuzz_json("run", *RUN, "--cases", 400, cwd=tmp_path)
    found = opfuzz_json("coverage", "--op", "tanh", cwd=tmp_path)
    assert "was not indexed yet. This is what its witnesses run" in found["note"]
    assert ["tanh"] in [each["operators"] for each in found["kernels"] if each["name"] == "tanh"]


def test_a_diff_names_the_changed_functions_and_what_they_broke(head, tmp_path):
    diff = "diff", "--base", "paddle:cpu", "--head", head, *RUN, "--time", 4, "--report", "diff.md"
    found = opfuzz_json(*diff, cwd=tmp_path)
    assert {(each["op"], each["kind"]) for each in found["broke"]} == {("cross", "gradient")}
    assert (found["changes"]["ran"], found["changes"]["not_reached"]) == ([GRADIENT], ["tensor/math.py:unused"])
    assert "No case reached: `tensor/math.py:unused`." in (tmp_path / "diff.md").read_text()


def test_a_night_on_a_new_build_starts_with_the_operator_that_runs_the_change(head, night, tmp_path):
    opfuzz_json("db", "backup", db := tmp_path / "copy.db", "--db", night)
    opfuzz_json("run", "--subject", head, "--time", 3, "--seed", 1, "--jobs", 1, "--db", db, uncompared=OPERATORS)
    digest = opfuzz_json("campaign", "digest", "--db", db)
    assert {each["op"] for each in digest["broke"]} == {"cross"}
    assert digest["changes"][0]["ran"] == [GRADIENT]
    stock, patched = (opfuzz_json("coverage", "--subject", each, "--db", db) for each in ("paddle:cpu", head))
    assert (stock["cases"], stock["changes"], patched["changes"]["ran"]) == (1600, None, [GRADIENT])
    with serving(db) as client:
        for subject, found in (("paddle:cpu", stock), (head, patched)):
            page = client.get("/coverage", params={"subject": subject, "reference": "torch:cpu"}).text
            assert f"on {found['build']}</span>" in page


def test_workers_share_footprints_through_postgresql(watched, service):
    service.start_worker("--jobs", 2)
    service.json("campaign", "start", "--ops", "cross", "--cases", 1600, "--seed", 1, "--wait")
    found = service.json("coverage", "--op", "cross")
    assert found["cases"] == service.json("campaign", "status", 1)["cases"]
    assert any(each["ran"] for each in found["kernels"] if each["name"] == "cross_grad")


def test_bad_input_is_named(db):
    for options, cause in ((("--campaign", 9), "no campaign 9"), (("--op", "crosss"), "Did you mean")):
        done = opfuzz("coverage", *options, "--db", db)
        assert (done.returncode, cause in done.stderr) == (2, True)
