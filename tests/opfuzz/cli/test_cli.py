import ast
import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from statistics import median

import pytest

from tests.commands import OPFUZZ, opfuzz, opfuzz_json, run_script

FINDING_KEYS = {"id", "op", "kind", "status", "title", "call", "elements", "hits"}


@pytest.fixture(scope="module")
def stored(campaign_db):
    return opfuzz_json("findings", "--db", campaign_db)


@pytest.fixture(scope="module")
def cumprod(stored):
    [finding] = [each for each in stored if (each["op"], each["kind"]) == ("cumprod", "dtype")]
    return finding


def edit_evidence(db, finding_id, change):
    with closing(sqlite3.connect(db)) as connection, connection:
        [evidence] = connection.execute("SELECT json FROM evidence WHERE finding_id = ?", [finding_id]).fetchone()
        change(evidence := json.loads(evidence))
        connection.execute("UPDATE evidence SET json = ? WHERE finding_id = ?", [json.dumps(evidence), finding_id])


def test_cumprod_keeps_int32_where_pytorch_gives_int64(cumprod):
    assert cumprod["title"] == "cumprod: int32 stays int32 instead of int64, with no dtype"
    assert cumprod["call"] == 'x = paddle.to_tensor([1], dtype="int32")\nout = paddle.cumprod(x)'
    assert (cumprod["status"], cumprod["elements"]) == ("new", 1)
    assert cumprod.keys() >= FINDING_KEYS


def test_run_ends_with_a_table_and_a_next_command_that_works(tmp_path):
    done = opfuzz("run", "--ops", "paddle.Tensor.cumprod", "--time", "2s", cwd=tmp_path)
    assert "int32 stays int32" in done.stdout
    assert "Fuzzing paddle 3.3.1 cpu" in done.stderr
    next_command = done.stdout.partition("Next:  opfuzz ")[2].splitlines()[0]
    assert "Needs:" in opfuzz(*next_command.split(), cwd=tmp_path).stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("op", "fail_on", "code"), [("cumprod", "any", 1), ("cumprod", "new", 0), ("sign", "any", 0), ("fmax", "new", 1)]
)
def test_fail_on_sets_the_exit_code(db, op, fail_on, code):
    done = opfuzz("run", "--ops", op, "--cases", 1200, "--seed", 1, "--fail-on", fail_on, "--json", "--db", db)
    summary = json.loads(done.stdout)
    assert summary.keys() >= {"campaign", "cases", "compared", "seconds", "findings", "new_findings"}
    assert summary["findings"] > 0
    assert done.returncode == code


@pytest.mark.parametrize(
    ("options", "keep"),
    [
        (["--op", "paddle.Tensor.__mod__"], lambda f: f["op"] == "remainder"),
        (["--op", "*prod", "--kind", "Crash,dtype"], lambda f: "prod" in f["op"] and f["kind"] in ("crash", "dtype")),
        (["--status", "intended"], lambda f: f["status"] == "intended"),
        (["--search", "sigfpe"], lambda f: "SIGFPE" in f["title"]),
        (
            ["--op", "cumprod", "--kind", "dtype", "--dtype", "int32"],
            lambda f: (f["op"], f["kind"]) == ("cumprod", "dtype"),
        ),
        (["--since", "1h", "--campaign", "1", "--device", "cpu"], lambda f: True),
    ],
)
def test_a_filter_keeps_what_it_names(campaign_db, stored, options, keep):
    assert opfuzz_json("findings", *options, "--db", campaign_db) == list(filter(keep, stored)) != []


@pytest.mark.parametrize(
    "options",
    [["--device", "cuda"], ["--since", "2999-01-01"], ["--op", "cumprod", "--kind", "dtype", "--dtype", "float32"]],
)
def test_a_filter_drops_the_rest(campaign_db, options):
    assert opfuzz_json("findings", *options, "--db", campaign_db) == []


def test_show_has_the_case_both_results_the_trigger_and_the_history(campaign_db, cumprod):
    text = opfuzz("show", f"#{cumprod['id']}", env=os.environ | {"OPFUZZ_DB": f"sqlite:///{campaign_db}"}).stdout
    for part in (
        "paddle.cumprod(x)",
        "-> int32[1] [1]",
        "torch.cumprod(",
        "-> int64[1] [1]",
        "Needs: int32",
        "paddle 3.3.1 cpu",
    ):
        assert part in text
    assert opfuzz_json("show", cumprod["id"], "--db", campaign_db).items() >= cumprod.items()


@pytest.mark.slow
def test_every_exported_script_shows_its_finding(campaign_db, stored, tmp_path):
    written = opfuzz_json("export", "--all", "--out", tmp_path, "--db", campaign_db)
    assert [entry["id"] for entry in written] == [finding["id"] for finding in stored]
    for entry in written:
        done = run_script(entry["path"])
        assert f"_{entry['id']}_" in Path(entry["path"]).name
        assert done.returncode == 1, entry
        assert done.stdout[:9] == "expected:", entry
        assert "\nactual:" in done.stdout, entry
    assert median(finding["elements"] for finding in stored) <= 4


def test_a_json_export_holds_the_case(campaign_db, cumprod):
    exported = json.loads(opfuzz("export", cumprod["id"], "--format", "json", "--out", "-", "--db", campaign_db).stdout)
    assert exported["case"]["args"]["x"] == {
        "dtype": "int32",
        "shape": [1],
        "data": "AQAAAA==",
        "layout": "contiguous",
        "role": "data",
    }


def test_ops_lists_the_catalogue_and_what_ran(campaign_db):
    ops = {op["name"]: op for op in opfuzz_json("ops", "--db", campaign_db)}
    assert (ops["cumprod"]["family"], ops["cumprod"]["cases"], ops["sin"]["cases"]) == ("scan", 1200, 0)
    assert "paddle.Tensor.__rtruediv__" in ops["divide"]["apis"]


def test_coverage_has_the_share_compared_and_both_sides_dtypes(campaign_db):
    sin, logsumexp = opfuzz_json("ops", "--coverage", "--op", "sin,logsumexp", "--db", campaign_db)
    assert (sin["cases"], sin["compared_share"], set(sin["support"]["subject"].values())) == (0, None, {"untried"})
    assert logsumexp["compared_share"] == logsumexp["valid_compared"] / logsumexp["valid"] > 0.6
    support = logsumexp["support"]
    assert [support[side]["complex64"] for side in ("subject", "reference")] == ["unsupported", "supported"]
    assert f"{logsumexp['compared_share']:.0%}  +" in opfuzz("ops", "--coverage", "--db", campaign_db).stdout


def test_missing_lists_what_paddle_has_and_the_catalogue_lacks():
    missing = set(opfuzz_json("ops", "--missing"))
    assert {"paddle.nn.functional.flashmask_attention", "paddle.nn.BeamSearchDecoder"} <= missing
    assert not missing & {"paddle.cumsum", "paddle.Tensor.add_", "paddle.set_device"}


def test_a_query_makes_no_database_and_says_how_to_start(tmp_path):
    assert "opfuzz run" in opfuzz("findings", cwd=tmp_path).stdout
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("command", "spared"),
    [
        ("--help", {"sqlalchemy", "numpy"}),
        ("findings", {"numpy", "alembic"}),
        ("show 1", {"hypothesis", "alembic"}),
        ("ops", {"hypothesis"}),
        ("campaign status 1", {"numpy", "celery"}),
    ],
)
def test_quick_commands_leave_slow_imports_alone(campaign_db, command, spared):
    environment = os.environ | {"OPFUZZ_DB": str(campaign_db)}
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *OPFUZZ[1:], *command.split()],
        capture_output=True,
        text=True,
        env=environment,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & spared


@pytest.mark.parametrize(
    ("command", "code", "cause"),
    [
        ("run --ops cumsun", 2, "Did you mean 'cumsum'?"),
        ("run --subject padle:cpu", 2, "Did you mean 'paddle'?"),
        ("run --reference torch:gpu", 2, "Did you mean 'cuda'?"),
        ("run --time 5minuts", 2, "Did you mean 'minutes'?"),
        ("run --time soon", 2, "cannot read the duration 'soon'"),
        ("run --cases 0", 2, "number of cases"),
        ("run --cases many", 2, "--cases"),
        ("run --jobs 9999", 2, "number of jobs"),
        ("run --seed 99999999999999999999", 2, "the seed"),
        ("run --fail-on all", 2, "Choose from new, any"),
        ("run --tme 5s", 2, "--time"),
        ("fidnings", 2, "findings"),
        ("findings --kind crsh", 2, "Did you mean 'crash'?"),
        ("findings --since 03/04/2026", 2, "cannot read the moment"),
        ("findings --campaign 7", 2, "no campaign 7"),
        ("show 99999999999999999999", 2, "findings are numbered 1 to"),
        ("show cumsum", 2, "is not a finding's id"),
        ("export", 2, "by id, or with --all"),
        ("export 1 --format scirpt", 2, "Did you mean 'script'?"),
        ("export 1 --out /dev/null/x", 2, "cannot write"),
        ("triage 1", 2, "give --status"),
        ("triage 1 --status reported", 2, "add --url"),
        ("triage 1 --status reported --url javascript:alert(1)", 2, "starts with https://"),
        ("triage 1 --of 1", 2, "duplicate of itself"),
        ("ops --missing --coverage", 2, "takes neither"),
        ("ops --coverage --campaign 7", 2, "no campaign 7"),
        ("bisect 1", 2, "for each build to try"),
        ("campaign start --subject paddle:cpu@/bin/sh", 2, "cannot name a program"),
        ("campaign start --subject torch:cuda:1", 2, "each worker picks its own"),
        ("campaign status nightly", 2, "no campaign named 'nightly'"),
        ("worker --device cdua", 2, "Did you mean 'cuda'?"),
        ("run --family poolng", 2, "Did you mean 'pooling'?"),
        ("run --only emtpy", 2, "Did you mean 'empty'?"),
        ("run --only gradient,inplace", 2, "none is both gradient and inplace"),
        ("run --only inplace --ops zeros", 2, "none of these operators has a case that is inplace"),
        ("run --ulps -1", 2, "the number of ulps"),
        ("run --ulps 0 --big 4GB", 2, "so it takes no --ulps"),
        ("run --subject paddle+FLAGS_use_strid_kernel=0", 2, "Did you mean 'FLAGS_use_stride_kernel'?"),
        ("campaign start --subject paddle+FLAGS_mklml_dir=here", 2, "cannot name a path"),
        ("worker --python /bin/sh", 2, "like paddle="),
        ("beat", 2, "opfuzz.toml: No such file"),
        ("findings --db mysql://host/db", 2, "unknown kind of database"),
        ("findings --db /no/such/folder/a.db", 3, "folder does not exist"),
        ("run --subject paddle:cpu@/no/such/python", 3, "no Python interpreter at"),
        ("run --subject paddle:cpu@/bin/false", 3, "sandbox of target"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(db, tmp_path, command, code, cause):
    done = opfuzz(*command.split(), cwd=tmp_path, env=os.environ | {"OPFUZZ_DB": str(db)})
    [line] = [line for line in done.stderr.splitlines() if not line.startswith("Loading")]
    assert (done.returncode, done.stdout) == (code, "")
    assert cause in line


def test_stored_text_stays_text_in_a_script_and_in_a_terminal(db, cumprod):
    hostile = '"""\n\rimport hostile\x1b[2J\0\u2028import hostile'

    def change(evidence):
        evidence["title"] = evidence["call"] = evidence["failure"]["trial"]["reference"]["error"] = hostile
        evidence["trigger"]["needs"] = [hostile]

    edit_evidence(db, cumprod["id"], change)
    tree = ast.parse(opfuzz("export", cumprod["id"], "--out", "-", "--db", db).stdout)
    imported = {alias.name for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names}
    assert "paddle" in imported
    assert "hostile" not in imported
    shown = opfuzz("show", cumprod["id"], "--db", db).stdout
    assert "import hostile" in shown
    assert not {"\x1b", "\0"} & set(shown)


@pytest.mark.parametrize(
    "change",
    [
        lambda evidence: evidence["failure"]["trial"]["case"]["args"].update({"dim=print(1),dtype": 0}),
        lambda evidence: evidence["failure"]["trial"]["subject"]["outputs"][0].update(dtype="other"),
        lambda evidence: evidence.update(subject="os:cpu"),
        lambda evidence: evidence.pop("failure"),
    ],
)
def test_a_damaged_finding_is_named_and_never_exported(db, cumprod, change):
    edit_evidence(db, cumprod["id"], change)
    done = opfuzz("export", cumprod["id"], "--out", "-", "--db", db)
    assert (done.returncode, done.stdout) == (2, "")
    assert f"finding {cumprod['id']} is damaged" in done.stderr
