"""Looks for the twins of a minimal case, and for failing cases that refute what they seem to show.

A minimal case has much by chance, and a change can cure it by chance too. So the changes are tried again on larger
cases that still fail.
"""

from collections.abc import Collection, Sequence
from itertools import chain, filterfalse

import numpy as np
from msgspec.structs import replace

from fuzzer.explanation.titles import title
from fuzzer.findings.cause import how_it_shows
from fuzzer.findings.finding import Finding, Twin
from fuzzer.findings.shown_code import shown_code
from fuzzer.findings.variants import variants_among
from fuzzer.minimize.replay import Explaining, Replayer
from fuzzer.minimize.twins import changes
from fuzzer.minimize.twins.challenges import SKETCHES, do_without, failing_lookalike, undo_the_cure
from fuzzer.minimize.twins.experiments import Experiments
from fuzzer.minimize.twins.needs import Need, Passing
from fuzzer.sites.search import can_find_sites, find_sites
from fuzzer.triggers.description import VALUES, describe, effects_of
from fuzzer.triggers.differences import differences
from fuzzer.triggers.fact import BROKEN, Fact
from fuzzer.triggers.lookalikes import sketches_like
from fuzzer.triggers.usage import aspect_of, is_usage, setting
from strategies.catalogue import lookup
from strategies.model.case import Case
from strategies.model.operator import Operator

BISECTIONS = 12
MOST_TWINS = 6
ASPECTS = ("dtype", "layout", "call form", "rank", "size", "values")
SETTLED = ("dtype", "layout", "call form", "gradient")  # a change of these that left the minimal case failing


@np.errstate(all="ignore")
def with_twins(replayer: Replayer, finding: Finding, rivals: Collection[Finding]) -> Finding:
    """`rivals` are the operator's other findings."""
    tried, op, minimal = Experiments(replayer, finding, rivals), replayer.op, finding.case
    is_slow = any(each.budget.cases_per_sketch for each in replayer.pair.backends)
    needs = _search(tried, thoroughly=not (is_slow or replayer.explaining is Explaining.IN_HASTE))
    # What the minimal case has goes before what it lacks.
    needs.sort(
        key=lambda need: (need.words.startswith(("not ", "neither ")), not any(x.is_plainer for x in need.witnesses))
    )
    unaccounted = tried.unaccounted(needs)
    mattering = {each.aspect for each in (*unaccounted, *(twin for need in needs for twin in need.witnesses))}
    mattering |= {aspect_of(each.about) for each in tried.untried_facts() if each.type}
    mattering |= {aspect for need in needs if "" in (x.aspect for x in need.twins) for aspect in need.trait.aspects}
    options = map(aspect_of, filterfalse(is_usage, op.parameters.options))
    unneeded = (each for each in (*ASPECTS, *options) if tried.varied[each] and each not in mattering)
    broken = [BROKEN[minimal.broken]] if minimal.broken else []  # no valid case can have failed
    trigger = replace(
        finding.trigger,
        needs=(*broken, *(each.words for each in needs), *finding.observed.passes),
        any_of=tuple(dict.fromkeys(each.removesuffix("=") for each in unneeded)),
        alternatives=(),
        needs_more=not tried.are_enough(needs),
        untried=tuple(filter(None, (_in_words(op, minimal, each) for each in tried.untried_facts()))),
    )
    shown = [tried.nearest_twin(need) for need in needs]
    shown += {each.aspect: each for each in reversed(unaccounted)}.values()
    twins = {id(each): _as_stored(tried, each) for each in shown}
    finding = replace(finding, trigger=trigger, twins=tuple(twins.values())[:MOST_TWINS])
    named = title(finding, [*broken, *(each.words for each in needs)])
    call = "\n".join(finding.source(op, "subject"))
    finding = replace(finding, title=named, call=call, variants=variants_among(op, finding, tried.failures))
    # Twins in another dtype run other kernels altogether, so they say the least of where the paths part.
    telling = sorted((each for each in tried.twins if each.base is minimal), key=lambda each: each.aspect == "dtype")
    by_aspect = {each.aspect: each.case for each in reversed(telling)}
    passing = [by_aspect[aspect] for aspect in dict.fromkeys(each.aspect for each in telling)]
    return with_sites(replayer, finding, passing, [each.case for each in tried.failures])


def with_sites(replayer: Replayer, finding: Finding, twins: Sequence[Case], failing: Sequence[Case]) -> Finding:
    if not can_find_sites(replayer.pair, finding.failure):
        return finding
    sites, single = find_sites(replayer.pair, replayer.op, finding.failure, twins, failing)
    finding = replace(finding, sites=sites, single_call="", inner_how=single and how_it_shows(single))
    if not single or single.case.op == finding.op:
        return finding
    source = shown_code(lookup(single.case.op), single.trial, "subject", finding.target("subject"))
    return replace(finding, single_call="\n".join(source))


def _in_words(op: Operator, case: Case, fact: Fact) -> str:
    """Empty for a tensor, which is there for the sake of some other argument."""
    if not fact.type:
        return fact.phrase
    return "" if fact.about in dict(case.tensors) else setting(fact.about, vars(op.bind(case))[fact.about])


def _as_stored(tried: Experiments, twin: Passing) -> Twin:
    context, side = differences(tried.op, tried.minimal, twin.base), tried.finding.side
    if not twin.aspect:
        twin = twin._replace(change=" and ".join(differences(tried.op, tried.minimal, twin.case).values()))
    change = f"{twin.change}, where {' and '.join(context.values())} would fail" if context else twin.change
    return Twin(change, twin.case, "\n".join(shown_code(tried.op, twin.trial, side, tried.finding.target(side))))


def _search(tried: Experiments, *, thoroughly: bool) -> list[Need]:
    op, minimal = tried.op, tried.minimal
    sketches = sketches_like(op, minimal.broken, 0, SKETCHES) if thoroughly else []
    tried.change(minimal, chain(changes.plainer(op, minimal), _in_other_dtypes(tried)))
    tried.change(minimal, changes.others(op, minimal, sketches))
    if thoroughly:
        cured = {each.change for each in tried.twins}
        for base in filter(None, (_grown(tried), failing_lookalike(tried))):
            offered = chain(changes.others(op, base, sketches), changes.retyped(op, base))
            tried.change(base, offered, lambda aspect, words: aspect not in SETTLED or words in cured)
        for fact in () if minimal.broken else tried.untried_facts():
            if fact in tried.untried_facts():  # the cases for an earlier one may lack it too
                do_without(tried, fact)
        for need in tried.needs():
            undo_the_cure(tried, need, sketches)
    needs = tried.needs()
    if bounds := [each for each in needs if (each.trait.scale, each.trait.aspects) == ("amount", VALUES)]:
        for need in bounds:
            _bisect(tried, need)
        needs = tried.needs()
    return tried.needs() if thoroughly and tried.unaccounted(needs) and _describe_effects(tried) else needs


def _in_other_dtypes(tried: Experiments) -> list[Case]:
    """Of those in which it is known to fail, one is enough."""
    op, minimal = tried.op, tried.minimal
    cases, known = list(changes.retyped(op, minimal)), set(tried.finding.trigger.dtypes) - {minimal.dtype}
    failing = [each for each in cases if each.dtype in known and len(differences(op, minimal, each)) == 1]
    tried.failing += ((each, describe(op, each)) for each in failing[1:])
    return [*failing[:1], *(each for each in cases if each.dtype not in known)]


def _grown(tried: Experiments) -> Case | None:
    """A case that fails, and is larger by up to two steps."""
    grown = None
    for _ in range(2):
        if not (larger := tried.change(base := grown or tried.minimal, changes.larger(tried.op, base))):
            break
        grown = max(larger, key=_long_axes)
    return grown


def _long_axes(case: Case) -> int:
    return sum(size > 1 for _, tensor in case.tensors for size in tensor.shape)


def _bisect(tried: Experiments, need: Need) -> None:
    """Closes in on a bound on the values, which lies between a twin and its base. One with the same signs is best."""

    def changed_signs(twin: Passing) -> int:
        pairs = zip(twin.base.operands, twin.case.operands, strict=True)
        return sum(int(((old.values.real < 0) != (new.values.real < 0)).sum()) for old, new in pairs)

    twin = min(need.witnesses, key=changed_signs)
    fails, passes = twin.base, twin.case
    tried.allow(BISECTIONS // 2 if tried.finding.kind != "hang" else 0)
    for _ in range(BISECTIONS):
        middle, known = changes.halfway(tried.op, fails, passes), len(tried.twins)
        if tried.change(twin.base, [middle]):
            fails = middle
        elif len(tried.twins) > known:
            passes = middle
        else:
            return


def _describe_effects(tried: Experiments) -> bool:
    """Adds what the minimal case's options do to the reference's result. Says whether it has any."""
    op, run = tried.op, tried.replayer.pair.run_all
    optional = {name for name, default in op.parameters.defaults.items() if default is None} - {*op.parameters.axes}
    if not (options := [name for name in tried.minimal.args if name in optional and not is_usage(name)][-2:]):
        return False
    cases, described = zip(*tried.failing, *((each.case, each.description) for each in tried.twins), strict=True)
    usual = run(op, cases, "reference")
    for name in options:
        without = run(op, [each.without(name) for each in cases], "reference")
        for description, given, plain in zip(described, usual, without, strict=True):
            description.update(effects_of(name, given, plain))
    return True
