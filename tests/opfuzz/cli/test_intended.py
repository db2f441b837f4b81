"""Intended differences: our rules are true, and users' rules are read, applied, and reported when idle."""

from contextlib import nullcontext

import numpy as np
import pytest

import opfuzz as api
from fuzzer.execution.starting import start_pair
from fuzzer.findings.intended import Rule, rules
from fuzzer.targets.target import parse_pair
from opfuzz.inputs.rules_file import read_rules
from strategies.errors import InputError
from tests.cases import case, number, t, z
from tests.commands import opfuzz, opfuzz_json
from tests.engine import finding_in
from tests.servers import ROOT

EXAMPLES = [
    case("sgn", x=t([2, np.nan])),
    case("atan2", x=t([3], "int32"), y=t([2], "int32")),
    case("ldexp", x=t([3], "float16"), y=t([2], "float16")),
    case("trace", x=t([[3, 2]], "int32")),
    case("logsumexp", x=t([[[[[3, 2]]]]])),
    case("sum", x=t([3, 2], "int8")),
    case("prod", x=t([3, 2], "int32")),
    case("pow", x=t([1], "int64"), y=number(1, "float32")),
    case("lerp", x=t([1]), y=t([2]), weight=number(1)),
    case("compat.nn.functional.pad", x=t([[[[[[1]]]]]]), pad=(1, 0, 1, 1, 1, 1, 1, 1)),
    case("nn.functional.interpolate", x=t([[[1]]]), size=(2,)),
    case("as_strided", x=t([1]), shape=(1,), stride=(1,)),
    case("transpose", form="inplace", x=t([[1]]), perm=(1, 0)),
    case("nn.functional.lp_pool1d", x=t([[[1]]]), norm_type=2.0, kernel_size=2, padding=1, ceil_mode=True),
]
CUMPROD = '[[rule]]\nops = ["cumprod"]\nkind = "dtype"\nreason = "We keep int32."\nsource = "Our design review"\n'
IDLE = CUMPROD.replace('"dtype"', '"shape"')


@pytest.fixture
def rules_in(tmp_path):
    def write(text):
        (path := tmp_path / "rules.toml").write_bytes(text.encode())
        return str(path)

    return write


def status_of_cumprod(db):
    [finding] = api.findings("cumprod", kind="dtype", db=db)
    return finding.status


@pytest.mark.parametrize("rule", rules(), ids=lambda rule: rule.ops[0])
def test_each_of_our_rules_matches_a_real_difference(pair, rule):
    [call] = [call for call in EXAMPLES if call.op == rule.ops[0]]
    is_usual = (rule.subject, rule.reference) == ("paddle", "torch")
    with nullcontext(pair) if is_usual else start_pair(*parse_pair(rule.subject, rule.reference)) as own:
        assert finding_in(own, call).intended == f"{rule.reason} ({rule.source})"


def test_our_file_passes_the_checks_on_a_users():
    assert list(map(str, read_rules(str(ROOT / "fuzzer/findings/intended.toml")))) == list(map(str, rules()))


def test_another_bug_in_an_operator_with_an_intended_difference_stays_new(pair):
    finding = finding_in(pair, case("sum", x=z(0, dtype="int64"), dtype="float32"))
    assert "empty" in finding.facts_by_key
    assert finding.intended == ""


def test_a_rule_marks_stored_findings_until_it_is_taken_away(db, rules_in):
    uses = opfuzz_json("intended", rules_in(CUMPROD + IDLE), "--db", db)
    [finding] = api.findings("cumprod", kind="dtype", status="intended", db=db)
    assert [(use["findings"], use["tried"]) for use in uses if not use["shipped"]] == [([finding.id], True), ([], True)]
    assert opfuzz_json("show", finding.id, "--db", db)["intended"] == "We keep int32. (Our design review)"
    assert "nothing  shape of cumprod" in opfuzz("intended", "--db", db).stdout
    assert f"#{finding.id} is new" in opfuzz("intended", rules_in(""), "--db", db).stderr
    assert api.findings("sign", status="intended", db=db)


@pytest.mark.parametrize("status", ["confirmed", "intended"])
def test_no_rule_overturns_a_person(db, rules_in, status):
    opfuzz_json("triage", api.findings("cumprod", kind="dtype", db=db)[0].id, "--status", status, "--db", db)
    for text in (CUMPROD, ""):
        opfuzz_json("intended", rules_in(text), "--db", db)
        assert status_of_cumprod(db) == status


@pytest.mark.slow
def test_a_run_follows_the_rules_and_reports_one_that_matches_nothing(database_url, rules_in):
    file = rules_in(CUMPROD + IDLE)
    done = opfuzz("run", "--ops", "cumprod", "--cases", 600, "--seed", 1, "--intended", file, "--db", database_url)
    assert status_of_cumprod(database_url) == "intended"
    assert [line for line in done.stderr.splitlines() if "matches nothing" in line] == [
        "Your rule for the shape of cumprod matches nothing: We keep int32. (Our design review)"
    ]


@pytest.mark.parametrize(
    "narrowing",
    [
        'dtypes = ["int8"]',
        'facts = ["empty"]',
        'error = "overflow"',
        'subject = "paddle:cuda"',
        'subject = "paddle+threads=2"',
        'at_fault = "reference"',
    ],
)
def test_each_field_narrows_a_rule(finding, rules_in, narrowing):
    assert finding.judged_by(read_rules(rules_in(CUMPROD))).intended
    assert not finding.judged_by(read_rules(rules_in(CUMPROD + narrowing))).intended


def test_a_file_as_people_write_it_gives_the_same_rule(rules_in):
    lines = [
        "\ufeff# Ours",
        "",
        "[Rules]",
        'Op = "paddle.CumProd"',
        'KIND = " Dtype"',
        'reason = "a\\n b"',
        'source = "c"',
    ]
    typed = "\r\n".join(lines)
    assert read_rules(rules_in(typed)) == [Rule(("cumprod",), "dtype", "a b", "c")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CUMPROD.replace('source = "Our design review"', ""), "rule 1: it needs 'source'"),
        (CUMPROD + CUMPROD.replace("cumprod", "cumprd"), "rule 2: unknown operator 'cumprd'. Did you mean 'cumprod'"),
        (CUMPROD.replace("reason", "reson"), "Did you mean 'reason'"),
        (CUMPROD.replace('"dtype"', '"crash"'), "never by design"),
        (CUMPROD + "ulps = 3", "goes with the kind 'precision'"),
        (CUMPROD + "dtypes = 3", "'dtypes' must be a text"),
        (CUMPROD.removeprefix("[[rule]]"), r"under a line \[\[rule"),
        (CUMPROD * 1001, "more than 1,000 rules"),
        ("[[rule]\n", "not valid TOML"),
    ],
    ids=range(9),
)
def test_a_mistake_is_named(rules_in, text, cause):
    with pytest.raises(InputError, match=cause):
        read_rules(rules_in(text))


def test_a_rule_with_a_distance_needs_no_kind_and_can_name_a_family(rules_in):
    [rule] = read_rules(rules_in('[[rule]]\nfamily = "Scan"\nulps = 0\nreason = "a"\nsource = "b"'))
    assert rule.kind == "precision"
    assert rule.ulps == 0
    assert "cumsum" in rule.ops
    assert "sum" not in rule.ops


def test_a_bad_file_leaves_the_stored_rules_alone(db, rules_in):
    opfuzz_json("intended", rules_in(CUMPROD), "--db", db)
    assert opfuzz("intended", rules_in("[[rule]]"), "--db", db).returncode == 2
    assert status_of_cumprod(db) == "intended"
