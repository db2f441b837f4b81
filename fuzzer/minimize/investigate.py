"""From a failure to a finding: confirm it, minimize it, find its trigger, name it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from msgspec.structs import replace

from fuzzer.execution.sandbox import PATIENT
from fuzzer.findings.facts import facts
from fuzzer.findings.finding import Finding, sign
from fuzzer.findings.intended import reason_if_intended
from fuzzer.findings.symptoms import stable_detail
from fuzzer.findings.titles import title
from fuzzer.findings.trigger import Trigger, clause, find_trigger
from fuzzer.minimize.reducer import reduce
from fuzzer.minimize.replay import HASTY_AND_FRESH, Replayer
from fuzzer.oracle.verdict import Failure
from fuzzer.search.drawing import shrink_sketch
from fuzzer.targets.outcome import misinferred
from strategies.draw.fanout import Filler, Variant
from strategies.draw.sketch import Sketch
from strategies.model.case import Case
from strategies.model.edits import plain_values

# The reducer alone is enough for a case that it takes down to this. Shrinking the sketch costs ten times as much.
SMALL_ELEMENTS, SMALL_RANK = 4, 2
SKETCH_ATTEMPTS = 50
FILLS_PER_SKETCH = 4  # a smaller sketch gets new values, and the failure may need the right ones


@dataclass(frozen=True)
class Origin:
    """Where a case came from."""

    entropy: bytes = b""  # of its sketch, if Hypothesis drew that
    variant: Variant | None = None
    history: Sequence[Case] = ()  # what ran just before it


def investigate(
    replayer: Replayer,
    failure: Failure,
    origin: Origin | None = None,
    covering: Callable[[Failure], Finding | None] = lambda _: None,
) -> Finding | None:
    """None if the failure cannot be had again in a new process. `covering` looks among the known findings."""
    original = failure
    if failure.at_fault.died:
        confirmed = replayer.confirm_death(failure, origin.history if origin else ())
        if confirmed is None:
            return None
        failure, origin = confirmed, origin if confirmed.case == failure.case else None

    minimal = reduce(replayer.op, failure, replayer.first_failing)
    if origin and origin.entropy and not covering(minimal) and not _is_small(minimal.case):
        shrunk = reduce(replayer.op, _shrink_sketch(replayer, failure, origin), replayer.first_failing)
        minimal = min(minimal, shrunk, key=partial(_complexity, replayer))

    if minimal.case.broken and minimal.at_fault.died and minimal.other.status == "returned":
        # Minimizing has cut away what broke the rule.
        valid = replayer.first_failing(minimal, [replace(minimal.case, broken=None)])
        minimal = reduce(replayer.op, valid, replayer.first_failing) if valid else minimal
    ways = [minimal]
    if hidden := _wrong_value_behind(replayer, minimal):
        ways.insert(0, minimal := reduce(replayer.op, hidden, replayer.first_failing))

    # The case that led here is the same bug, so its dtype joins the trigger, and the next like it costs a counter.
    dtypes = (original.case.dtype,)
    seen_in = Trigger(tuple(clause(facts(replayer.op, way.case), dtypes) for way in ways), dtypes=dtypes)
    if known := covering(minimal):
        return replace(known, trigger=known.trigger.including(seen_in))
    confirmed = replayer.alone(minimal, minimal.case, PATIENT) or _reduced_in_new_processes(replayer, failure)
    if confirmed is None or (replayer.pair.shares_kernels and _is_eager_modes_own(replayer, confirmed)):
        return None
    confirmed = replayer.with_stack(confirmed)
    varies = confirmed.verdict.kind in ("shape", "value", "gradient") and replayer.varies(
        confirmed, confirmed.verdict.side
    )
    with np.errstate(all="ignore"):
        trigger = find_trigger(replayer.op, confirmed.case, partial(replayer.experiment, confirmed))
    finding = name_finding(replayer, confirmed, trigger, varies)
    return replace(finding, trigger=finding.trigger.including(seen_in))


def _is_eager_modes_own(replayer: Replayer, failure: Failure) -> bool:
    return failure.trial.reference.died or replayer.varies(failure, "reference")


def _reduced_in_new_processes(replayer: Replayer, failure: Failure) -> Failure | None:
    """An error of memory may need what a used heap holds, once its case is small enough. Then one step less will do."""

    def first_failing_alone(known: Failure, candidates: Iterable[Case]) -> Failure | None:
        return next(
            filter(None, (replayer.alone(known, c, HASTY_AND_FRESH) for c in filter(replayer.can_run, candidates))),
            None,
        )

    start = None if failure.verdict.kind == "hang" else replayer.alone(failure, failure.case)
    minimal = start and reduce(replayer.op, start, first_failing_alone)
    return minimal and replayer.alone(minimal, minimal.case, PATIENT)


def _wrong_value_behind(replayer: Replayer, failure: Failure) -> Failure | None:
    """A wrong forward pass can be right by luck, as on zeros. Then its gradient is wrong, and no bug of its own."""
    if failure.verdict.kind != "gradient" or "zero" not in facts(replayer.op, failure.case):
        return None
    plain = failure.case.map_tensors(lambda _, t: plain_values(t, t.shape) if t.role == "data" else t)
    [trial] = replayer.pair.try_until_death(replayer.op, [replayer.op.conform(plain)])
    return next((Failure(trial, verdict) for verdict in trial.verdicts if verdict.kind == "value"), None)


def _is_small(case: Case) -> bool:
    return case.elements <= SMALL_ELEMENTS and all(tensor.rank <= SMALL_RANK for _, tensor in case.tensors)


def _complexity(replayer: Replayer, failure: Failure) -> tuple[int, int]:
    return len(facts(replayer.op, failure.case)), failure.case.elements


def _shrink_sketch(replayer: Replayer, failure: Failure, origin: Origin) -> Failure:
    """Hypothesis keeps arguments valid that depend on each other, such as a shape and its sections."""
    op, allowed, best = replayer.op, facts(replayer.op, failure.case).keys(), failure

    def still_fails(sketch: Sketch) -> bool:
        nonlocal best
        assert origin.variant
        filler = Filler(op, sketch)
        drawn = (filler.case(origin.variant) for _ in range(FILLS_PER_SKETCH))
        cases = (replace(replayer.pair.narrowed(op, case), modes=failure.case.modes) for case in drawn)
        found = replayer.first_failing(failure, (case for case in cases if facts(op, case).keys() <= allowed))
        best = found or best
        return found is not None

    shrink_sketch(op, origin.entropy, still_fails, SKETCH_ATTEMPTS)
    return best


def name_finding(replayer: Replayer, failure: Failure, trigger: Trigger, varies: bool = False) -> Finding:
    subject, reference = replayer.pair.targets.values()
    kind = "unstable" if varies else misinferred(failure.at_fault.error) or failure.verdict.kind
    found = tuple(sorted(facts(replayer.op, failure.case)))
    defaults = [f"{name}={value!r}" for name, value in replayer.op.defaults.items()]
    return Finding(
        signature=sign(kind, subject.place, reference.place, failure, trigger),
        kind=kind,
        subject=subject.place,
        reference=reference.place,
        failure=failure,
        facts=found,
        trigger=trigger,
        detail=stable_detail(failure),
        title=title(kind, failure, trigger, (subject.framework, reference.framework), defaults),
        call="\n".join(replayer.pair.source(replayer.op, failure.case, "subject")),
        intended=reason_if_intended(failure, found, subject.place, reference.place),
        wrapper=replayer.pair.targets[failure.verdict.side].kind.wrapper(replayer.op, failure.case),
        kernels=replayer.pair.kernels(replayer.op, failure.case, failure.verdict.side),
    )
