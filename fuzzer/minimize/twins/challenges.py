"""Cases that are more than one change away from a failing one. They test what its twins seem to show."""

from collections.abc import Sequence, Set
from itertools import chain, islice
from random import Random

from fuzzer.findings.variants import ORDINARY_KINDS
from fuzzer.minimize.twins import changes
from fuzzer.minimize.twins.experiments import Experiments
from fuzzer.minimize.twins.needs import Need, Passing
from fuzzer.triggers.description import describe
from fuzzer.triggers.differences import differences
from fuzzer.triggers.fact import Fact
from fuzzer.triggers.facts import facts
from fuzzer.triggers.lookalikes import ALIKE, lookalikes
from fuzzer.triggers.usage import aspect_of, setting
from strategies.draw.sketch import Sketch
from strategies.model.case import Case

SKETCHES, LOOKALIKES, MORE_ELEMENTS = 24, 32, 256
SECOND_CHANGES = 24  # of the twin of each need
STAND_INS, MOST_DRAWS = 3, 120
COMMON = frozenset({"ties", "int32_index"})  # few drawn cases of some operators are without these facts
ASPECT_OF = {"frozen": "gradient", "empty": "size", "0-d": "rank"}  # by the kind of a fact


def failing_lookalike(tried: Experiments) -> Case | None:
    """Runs fresh cases, and gives the failing one that is least like the minimal case.

    Most have its facts, so they fail unless a need has been missed. The others pass unless a need is false.
    """
    op, minimal, needed = tried.op, tried.minimal, set(tried.finding.trigger.clauses[0].facts)
    drawn = islice(lookalikes(op, minimal, [minimal.dtype], 0, 2 * SKETCHES, ALIKE), 4 * LOOKALIKES)
    cases = [each for each in drawn if _has_its_tensors(each, minimal) and _is_alike(tried, each)]
    cases.sort(key=lambda each: not needed <= facts(op, each).keys())
    results = tried.run(cases[:LOOKALIKES], unrelated=True)
    failing = [trial.case for trial, fails in results if fails]
    tried.fresh_failures += len(failing)
    for trial in (trial for trial, fails in results if fails is False):
        tried.fresh.append(Passing(minimal, trial, "", "", describe(op, trial.case), False, is_a_stand_in=True))
    return max(failing, key=lambda each: len(differences(op, minimal, each)), default=None)


def _has_its_tensors(case: Case, minimal: Case) -> bool:
    return dict(minimal.tensors).keys() <= dict(case.tensors).keys()


def undo_the_cure(tried: Experiments, need: Need, sketches: Sequence[Sketch]) -> None:
    """Changes a twin in a second thing. If the bug comes back without the need, that was false."""
    op, twin = tried.op, tried.nearest_twin(need).case
    offered = map(op.conform, chain(changes.larger(op, twin), changes.others(op, twin, sketches)))
    plain = (each for each in offered if (each.form, each.grad, each.frozen) == (twin.form, twin.grad, twin.frozen))
    cases = [each for each in plain if _has_its_tensors(each, tried.minimal)]
    chosen = Random(0).sample(cases, min(len(cases), SECOND_CHANGES))
    tried.allow(2)
    tried.run([each for each in chosen if _is_alike(tried, each)], unrelated=True)


def _is_alike(tried: Experiments, case: Case, needed: Set[str] = frozenset(), allowed: Set[str] = COMMON) -> bool:
    """Whether it has these facts, and no further oddity to fail of."""
    found, own = facts(tried.op, case), tried.finding.facts_by_key.keys() | allowed
    is_plain = all(key in own or fact.kind in ORDINARY_KINDS or fact.type for key, fact in found.items())
    is_small = case.elements <= MORE_ELEMENTS + tried.minimal.elements
    return (
        is_plain and needed <= found.keys() and is_small and tried.op.can_spell(case) and tried.replayer.can_run(case)
    )


def do_without(tried: Experiments, fact: Fact) -> None:
    """For a fact that cannot change alone, such as an argument that decides which weights a layer has."""
    op, minimal, name = tried.op, tried.minimal, fact.about
    if not (aspect := aspect_of(name) if fact.type else ASPECT_OF.get(fact.kind)):
        return
    # A tensor that is as untried as this argument may exist only for its sake.
    tied = {each.key for each in tried.untried_facts() if fact.type and each.about in dict(minimal.tensors)}
    rest = {key for key, each in tried.finding.facts_by_key.items() if each.kind not in ORDINARY_KINDS}
    rest -= {fact.key, *tied}
    options = {key for key, each in tried.finding.facts_by_key.items() if each.about in op.parameters.options}
    # Its own options would not suit a sketch whose tensors depend on them.
    drawn = islice(lookalikes(op, minimal, [minimal.dtype], same=ALIKE * bool(rest & options)), MOST_DRAWS)
    fitting = (
        each for each in drawn if fact.key not in facts(op, each) and _is_alike(tried, each, rest, {*COMMON, "zero"})
    )
    own = tried.finding.facts_by_key.keys()
    lacking = sorted(islice(fitting, 4 * STAND_INS), key=lambda each: len(facts(op, each).keys() - own))
    tried.allow(1)
    # One that fails may show a second way to the bug, so it refutes nothing else.
    results = tried.judge(lacking[: 2 * STAND_INS], unrelated=True)
    passing = [trial for trial, fails in results if fails is False]
    if len(passing) <= sum(bool(fails) for _, fails in results) > 0:
        tried.dispensable.add(fact.key)
    elif len(passing) > 1:
        case = (trial := min(passing, key=lambda each: each.case.elements)).case
        found = differences(op, minimal, case)
        aspect = "rank" if aspect == "size" and "rank" in found else aspect
        if change := setting(name, vars(op.bind(case))[name]) if fact.type else found.get(aspect):
            words = f"{change}, among other arguments"
            tried.twins.append(
                Passing(minimal, trial, aspect, words, describe(op, case), is_plainer=True, is_a_stand_in=True)
            )
