"""Programs as users meet them: in a campaign, an export, a page and their own tests."""

import json

import pytest
from hypothesis import Phase, given, settings

import opfuzz as api
from tests.commands import opfuzz, opfuzz_json, run_script
from tests.interpreters import python_with_own_paddle

ACROSS_VIEWS = "a view, a write"


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    db = tmp_path_factory.mktemp("programs") / "programs.db"
    opfuzz_json("run", "--ops", "program.views", "--cases", 800, "--seed", 1, "--db", db)
    return db


@pytest.mark.slow
def test_a_lost_write_is_at_most_three_findings_in_one_group(night):
    found = [each for each in api.findings("program.*", db=night) if ACROSS_VIEWS in each.cause]
    assert 1 <= len(found) <= 3
    assert len({each.group for each in found}) == 1
    assert all((each.op, each.kind, each.family) == ("program.views", "gradient", "program") for each in found)
    assert all("Tensor.__getitem__" in each.ops for each in found)


@pytest.mark.slow
def test_every_export_and_page_of_a_program_works(night, tmp_path):
    number = next(each.id for each in api.findings(db=night) if ACROSS_VIEWS in each.cause)

    def exported(format):
        return tmp_path / opfuzz("export", number, "--format", format, "--db", night, cwd=tmp_path).stdout.strip()

    assert run_script(exported("script")).returncode == 1
    assert "AssertionError" in run_script(exported("unittest")).stderr
    assert ".backward()" in exported("markdown").read_text()
    assert json.loads(exported("json").read_text())["case"]["steps"]
    refused = opfuzz("export", number, "--format", "config", "--db", night, cwd=tmp_path)
    assert refused.returncode == 2
    assert "is a program" in refused.stderr
    others = opfuzz("export", "--all", "--format", "config", "--db", night, cwd=tmp_path)
    assert (others.returncode, f"#{number}" in others.stderr) == (0, True)
    assert [each["result"] for each in opfuzz_json("recheck", number, "--db", night)] == ["stands"]
    assert opfuzz("report", "--out", tmp_path / "site", "--db", night).returncode == 0
    assert any("Gradient of x1" in page.read_text() for page in (tmp_path / "site").rglob("*.html"))


@pytest.mark.slow
def test_a_diff_lists_a_change_that_only_a_program_shows(tmp_path):
    patch = "\nTensor.retain_grads = lambda self: None\n"
    head = python_with_own_paddle(tmp_path / "head", {"__init__.py": patch})
    targets = ("--base", "paddle:cpu", "--head", f"paddle:cpu@{head}")
    options = ("--ops", "program.autograd", "--cases", 600, "--seed", 1, "--db", tmp_path / "diff.db")
    broke = opfuzz_json("diff", *targets, *options)["broke"]
    assert broke
    assert all("retain_grads" in each["call"] for each in broke)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--ops", "program.control_flow"), "runs program.views, program.autograd, program.chains"),
        (("--ops", "program.*", "--subject", "paddle:cpu+amp=bfloat16"), "runs no programs"),
        (("--family", "program", "--only", "empty"), "programs run without"),
    ],
)
def test_programs_that_cannot_run_are_refused_with_the_reason(tmp_path, options, message):
    done = opfuzz("run", *options, "--db", tmp_path / "none.db")
    assert done.returncode == 2, done.stderr
    assert message in done.stderr, done.stderr


@pytest.mark.slow
def test_a_users_property_fails_with_a_minimal_program():
    @settings(max_examples=500, report_multiple_bugs=False, phases=[Phase.generate])
    @given(api.programs("program.views").filter(lambda each: any(step.role == "track" for step in each.steps)))
    def holds(program):
        try:
            api.assert_agrees(program)
        except AssertionError as error:
            if "program." in str(error):  # and not one of its calls, which fails alone
                raise

    with pytest.raises(AssertionError, match=r"(?s)^gradient: program\..*x1\.stop_gradient = False.*requires_grad_"):
        holds()


def test_each_strategy_names_the_other():
    with pytest.raises(api.InputError, match=r"opfuzz\.programs"):
        api.cases("program.*")
    with pytest.raises(api.InputError, match=r"opfuzz\.cases"):
        api.programs("tanh")
