"""The table of `opfuzz ops --kernels`."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from msgspec import Struct

from opfuzz.cli.output import print_json, say
from opfuzz.cli.progress import Meter

if TYPE_CHECKING:
    from fuzzer.targets.target import Target
    from strategies.model.operator import Operator


class Kernel(Struct, frozen=True):
    name: str
    reached: list[str]  # dtypes
    not_reached: list[str]
    operators: list[str]
    out_of_reach: str  # why no public call can reach it. Empty if one can.


def survey_kernels(target: "Target", operators: Iterable["Operator"], *, only_near: bool = False) -> list[Kernel]:
    """The forward ones, by name. With `only_near`, those that these operators enter in some dtype."""
    from fuzzer.search.survey import forward_cases, survey, watching
    from strategies.model.program import ProgramKind

    with watching(target) as sandbox:
        ran = survey(sandbox, ((op, forward_cases(op)) for op in operators if not isinstance(op, ProgramKind)))
    forward, kernels = (
        sorted(
            (each for each in ran.kernels(only_near=only_near) if not each.backward), key=lambda each: each.function
        ),
        [],
    )
    for name, group in groupby(sorted(forward, key=lambda each: each.name), lambda each: each.name):
        own = list(group)
        reached, others = ([each.dtype or "any" for each in own if bool(each.ran) == sort] for sort in (True, False))
        reason = own[0].out_of_reach if all(each.out_of_reach for each in own) else ""
        kernels.append(Kernel(name, reached, others, sorted({op for each in own for op in each.operators}), reason))
    return kernels


def list_kernels(operators: Sequence["Operator"], subject: str | None, json: bool) -> None:
    from fuzzer.targets.target import DEFAULT_SUBJECT, parse_target
    from strategies.catalogue import OPERATORS

    target = parse_target(DEFAULT_SUBJECT if subject is None else subject)
    with Meter(f"Loading and indexing {target}") as meter:
        counted = meter.counting(operators, len(operators), "operator", "run")
        kernels = survey_kernels(target, counted, only_near=len(operators) < len(OPERATORS))
    if json:
        print_json(kernels)
        return
    width = max((len(each.name) for each in kernels), default=0)
    say(f"{'kernel':{width}}  reached in", bold=True)
    for each in kernels:
        missed = f"  (not in {', '.join(each.not_reached)})" if each.not_reached else ""
        unreached = f"out of reach: {each.out_of_reach}" if each.out_of_reach else "NOT REACHED"
        say(f"{each.name:{width}}  {', '.join(each.reached) + missed if each.reached else unreached}")
    within, reached = [each for each in kernels if not each.out_of_reach], [each for each in kernels if each.reached]
    pairs = sum(len(each.reached) + len(each.not_reached) for each in within)
    say()
    say(f"Reached: {len(reached)} of the {len(within)} forward kernels that a public call can reach on {target}.")
    say(f"With their dtypes: {sum(len(each.reached) for each in within):,} of {pairs:,}.")
    for reason, count in Counter(each.out_of_reach for each in kernels if each.out_of_reach).most_common():
        say(f"Out of reach: {count}, {reason}.")
