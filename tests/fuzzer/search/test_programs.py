from collections import Counter
from itertools import islice

import msgspec
import pytest
from msgspec.structs import replace

from fuzzer.codegen.validate import validate
from fuzzer.execution.starting import start_pair
from fuzzer.findings.known import KnownFindings
from fuzzer.minimize.replay import Replayer
from fuzzer.search.loop import Loop
from fuzzer.search.programs.batches import program_batches
from fuzzer.targets.target import parse_pair
from strategies.catalogue.programs.actions import ACTIONS
from strategies.catalogue.programs.blocks import BLOCKS, looks_at_a_tensor
from strategies.errors import InputError
from strategies.model.case import Case, Program, Read
from strategies.model.program import AUTOGRAD, CHAINS, CONTROL_FLOW, PROGRAMS, VIEWS, count_calls
from tests.cases import t
from tests.engine import findings_of
from tests.interpreters import python_with
from tests.programs import LOST_WRITE, backward, copy_of, failure_of, program, step, track, tried


@pytest.fixture(scope="module")
def drawn(pair):
    return {kind: [each for batch in islice(program_batches(pair, kind, 1), 12) for each in batch] for kind in PROGRAMS}


@pytest.mark.parametrize("kind", PROGRAMS, ids=lambda kind: kind.name)
def test_drawn_programs_are_valid_and_survive_storage(drawn, kind):
    assert len(drawn[kind]) > 500
    for each in drawn[kind]:
        validate(kind, each)
        assert 1 <= count_calls(each) <= 12
    sample = drawn[kind][:20]
    assert msgspec.json.decode(msgspec.json.encode(sample), type=list[Program]) == sample


def test_every_action_and_every_block_is_drawn(drawn):
    steps = [step for programs in drawn.values() for each in programs for step in each.steps]
    assert {action.name for action in ACTIONS} <= {step.call.op for step in steps}
    assert {step.within for step in steps} == {"", "no_grad", *BLOCKS}


def test_a_seed_fixes_the_programs(pair, drawn):
    assert next(program_batches(pair, CHAINS, 1))[:50] == drawn[CHAINS][:50]


def test_most_programs_come_to_their_end_on_the_reference(pair, drawn):
    for kind, programs in drawn.items():
        statuses = Counter(each.status for each in pair.run_all(kind, programs[::4], "reference"))
        assert statuses["returned"] > 0.85 * statuses.total(), kind


def test_a_call_that_fails_alone_becomes_a_finding_of_its_operator(pair):
    stored = []
    loop = Loop(pair, KnownFindings(CHAINS))
    loop.known_of = lambda op: KnownFindings(op, record=lambda finding: stored.append(finding) or finding)
    chain = program(step("divide", "y1", x="x1", y="x2"), step("logsumexp", "y2", x="y1"), x1=t([1]), x2=t([0]))
    loop.try_batch(Replayer(pair, CHAINS).settled([chain, chain]), None)
    assert [(each.op, each.kind, each.case.steps) for each in stored] == [("logsumexp", "value", ())]
    assert (loop.known.by_signature, loop.tally.hits) == ({}, {stored[0].signature: 2})


def test_programs_step_around_a_call_that_has_killed_one(pair):
    steps = (step("cross", "y1", x="x1", y="x2", axis=0), backward("y1"))
    inputs = {"x1": t([1, 2, 3]), "x2": t([3, 1, 2])}
    fatal, other = Replayer(pair, CHAINS).settled(
        [program(track("x1"), *steps, **inputs), program(track("x1"), track("x2"), *steps, **inputs)]
    )
    loop = Loop(pair, KnownFindings(CHAINS))
    assert loop.worth_running()(fatal)
    [(trial, _, _)] = loop.try_batch([fatal], None)
    assert trial.subject.died
    assert trial.alone.frozen == ("y",)
    assert list(map(loop.worth_running(), (fatal, other))) == [False, True]


def changed_step(place, **changes):
    steps = list(LOST_WRITE.steps)
    steps[place] = replace(steps[place], **changes)
    return replace(LOST_WRITE, steps=tuple(steps))


@pytest.mark.parametrize(
    "damaged",
    [
        changed_step(1, results=("y1; import os",)),
        changed_step(1, operands={"x": "__import__('os')"}),
        changed_step(1, operands={"x": "y2"}),
        changed_step(1, operands={}),
        changed_step(1, within="while True"),
        changed_step(3, within="a break"),
        changed_step(1, call=LOST_WRITE),
        changed_step(1, call=Case("os.system", {"x": t([1])})),
        replace(LOST_WRITE, args={"x1 = 1": t([1])}),
        replace(LOST_WRITE, only=Read("print(1)")),
        replace(LOST_WRITE, steps=()),
        replace(LOST_WRITE, grad=True),
        replace(LOST_WRITE, steps=LOST_WRITE.steps + LOST_WRITE.steps[-1:] * 100),
    ],
)
def test_a_damaged_program_is_refused_before_it_becomes_source(damaged):
    validate(VIEWS, LOST_WRITE)
    with pytest.raises(InputError):
        validate(VIEWS, damaged)


@pytest.mark.parametrize("block", BLOCKS)
def test_both_libraries_run_each_block_alike(pair, block):
    doubling = step("scale", "y1", x="x1", scale=2.0, within=block, on="x2" if looks_at_a_tensor(block) else None)
    trials = [tried(pair, program(doubling, x1=t([1]), x2=t(on))) for on in ([1, 2, 3], [-1, -2, 1])]
    assert all(each.compared and not each.verdicts for each in trials)
    assert any(each.subject.outputs[0].values > 1 for each in trials)


@pytest.mark.slow
def test_a_graph_is_judged_against_eager_mode():
    with start_pair(*parse_pair("paddle-static:cpu", None)) as pair:
        steps = (step("scale", "y1", x="x1", scale=2.0, within="an if on a tensor", on="x1"), step("exp", "y2", x="y1"))
        assert tried(pair, program(*steps, x1=t([1]))).compared
        overwritten = program(copy_of("x1", "y1"), step("add", "y2", x="y1", y="x2"), x1=t([1]), x2=t([2]))
        assert failure_of(pair, replace(overwritten, steps=(track("x2"), *overwritten.steps))).actual.values == [3]
        programs = next(program_batches(pair, CONTROL_FLOW, 1))
        assert all(pair.can_run(CONTROL_FLOW, each) for each in programs)
        assert not pair.can_run(VIEWS, LOST_WRITE)


@pytest.mark.slow
def test_pytorch_against_itself_has_no_finding():
    with start_pair(*parse_pair("torch:cpu", "torch:cpu")) as pair:
        assert [each.title for kind in (VIEWS, AUTOGRAD, CHAINS) for each in findings_of(pair, kind, cases=1000)] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "kind", "need"),
    [
        ("real = torch.permute\ntorch.permute = lambda *args: real(*args).clone()", VIEWS, "giving a copy"),
        ("torch.utils.hooks.RemovableHandle.remove = lambda handle: None", AUTOGRAD, "a removed hook"),
    ],
    ids=["`transpose` copies", "a removed hook runs"],
)
def test_a_planted_fault_is_found_and_named(tmp_path, fault, kind, need):
    python = python_with(tmp_path, f"import torch\n{fault}")
    with start_pair(*parse_pair(f"torch:cpu@{python}", "torch:cpu")) as pair:
        found = next(filter(None, (findings_of(pair, kind, cases=240, seed=seed) for seed in range(40))))
    assert need in str(found[0].trigger)
