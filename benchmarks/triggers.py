"""Checks each trigger of a database by prediction, on cases that had no part in finding it.

    python -m benchmarks.triggers DATABASE [--subject paddle:cpu] [--sample N] [--seed 1]

A trigger holds if 90% of the fresh cases that meet it fail, and 90% of those that miss it by one condition pass. The
cases are a campaign's draws and then, since those meet few triggers, lookalikes of the minimal case from another seed.
One that says nothing is left out: it has no kernel, say, or hits another finding. The baseline is the facts of the
minimal case, by which hits are counted. A finding without conditions is first explained, as a replay would.
"""

import argparse
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import chain, islice
from random import Random

import numpy as np
from sqlalchemy import select

from fuzzer.execution.pair import Pair
from fuzzer.execution.starting import start_pair
from fuzzer.explanation.explaining import experiment_on
from fuzzer.findings.finding import Finding
from fuzzer.minimize.recheck import recheck
from fuzzer.minimize.replay import Replayer
from fuzzer.targets.target import parse_place
from fuzzer.triggers.facts import facts
from fuzzer.triggers.lookalikes import lookalikes
from fuzzer.triggers.measures import measures
from opfuzz.inputs.parsing import database_url
from storage.database import Database
from storage.findings import evidence
from storage.tables.findings import FindingRow
from strategies.catalogue import lookup
from strategies.draw.drawing import draw_sketches
from strategies.draw.fanout import fan_out
from strategies.model.case import Case
from strategies.model.operator import Operator

SKETCHES, CASES_OF_A_SKETCH, LOOKALIKES = 40, 6, 500
GROUP, ENOUGH, GOAL = 40, 5, 0.9  # cases on each side of a trigger: at most, and at least

# Of a case: by how many conditions it misses the trigger.
Misses = Callable[[Case], int]


@cache
def pair_of(subject: str, reference: str) -> Pair:
    return start_pair(parse_place(subject), parse_place(reference))


def fresh_cases(op: Operator, finding: Finding, seed: int) -> Iterator[Case]:
    random = Random(seed)
    for sketch, _ in islice(draw_sketches(op, seed), SKETCHES):
        drawn = [case for _, case in fan_out(op, sketch, ())]
        yield from random.sample(drawn, min(len(drawn), CASES_OF_A_SKETCH))
    yield from islice(lookalikes(op, finding.case, finding.trigger.dtypes, seed), LOOKALIKES)


def by_conditions(op: Operator, finding: Finding, case: Case) -> int:
    measured = measures(op, case)
    return min(sum(not each.met_by(measured) for each in way) for way in finding.trigger.conditions)


def by_facts(op: Operator, finding: Finding, case: Case) -> int:
    found = facts(op, case).keys()
    return min(len(set(each.facts) - found) + (case.dtype not in each.dtypes) for each in finding.trigger.clauses)


def score(cases: Sequence[Case], misses: Misses, experiment: Callable[..., list[bool | None]]) -> list[Counter[bool]]:
    """For the cases that meet the trigger, and those that miss it by one: how many fail, and how many pass."""
    distances, counts = list(map(misses, cases)), []
    for distance in (0, 1):
        group = (case for case, own in zip(cases, distances, strict=True) if own == distance)
        results = chain.from_iterable(map(experiment, iter(lambda group=group: list(islice(group, GROUP // 2)), [])))
        counts.append(Counter(islice((each for each in results if each is not None), GROUP)))
    return counts


def verdict(meeting: Counter[bool], missing: Counter[bool]) -> str:
    if meeting[True] < GOAL * meeting.total():
        return "too wide"
    if missing[False] < GOAL * missing.total():
        return "too narrow"
    return "holds" if meeting.total() >= ENOUGH else "met too seldom"


@np.errstate(all="ignore")
def check(seed: int, number: int, finding: Finding, others: list[Finding]) -> tuple[str, str]:
    op, pair = lookup(finding.op), pair_of(finding.subject, finding.reference)
    finding = finding if finding.trigger.conditions else recheck(pair, finding, others).successor or finding
    if not finding.trigger.conditions:
        return "not replayed", "not replayed"
    experiment = experiment_on(pair, op, finding.failure, Replayer(pair, op).try_all, others)
    cases = list(fresh_cases(op, finding, seed))
    own, baseline = (score(cases, partial(each, op, finding), experiment) for each in (by_conditions, by_facts))
    if (result := verdict(*own)) != "holds":
        counts = ", ".join(f"{each[True]} of {each.total()}" for each in own)
        print(
            f"#{number} {result} ({counts} fail): {finding.op} {finding.kind}. {finding.conditions_in_words}",
            flush=True,
        )
    return result, verdict(*baseline)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("database")
    parser.add_argument("--subject", default="paddle:cpu", help="whose findings are checked")
    parser.add_argument("--sample", type=int)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with Database(database_url(options.database), read_only=True) as database, database.reading() as session:
        rows = session.scalars(select(FindingRow).where(FindingRow.subject == options.subject))
        stored = {row.id: evidence.load(row) for row in rows}
    ids = sorted(Random(options.seed).sample(sorted(stored), options.sample or len(stored)), key=lambda n: stored[n].op)
    others = ([each for m, each in stored.items() if each.op == stored[n].op and m != n] for n in ids)
    with ProcessPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(partial(check, options.seed), ids, map(stored.get, ids), others, chunksize=4))
    for name, verdicts in zip(("Conditions", "Facts, the baseline"), zip(*results, strict=True), strict=True):
        print(f"{name}: {verdicts.count('holds') / len(ids):.1%} of {len(ids)} hold. {dict(Counter(verdicts))}")


if __name__ == "__main__":
    main()
