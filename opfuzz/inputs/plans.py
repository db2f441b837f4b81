"""From a campaign's options, as typed or as written in a file, to its plan."""

import dataclasses
import re
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

from fuzzer.codegen.validate import MAX_ELEMENTS
from fuzzer.targets.comparable import can_compare
from fuzzer.targets.target import DEFAULT_SUBJECT, Target, parse_pair, parse_target
from opfuzz.inputs.parsing import Names, parse_bytes, parse_choices, parse_duration, split_names, within
from storage.campaigns.lifecycle import Plan
from strategies.catalogue import select
from strategies.draw.focus import NEVER_TOGETHER, TRAITS, Focus
from strategies.draw.tiling import LEAST_BUDGET, MOST_BUDGET
from strategies.errors import InputError
from strategies.model.case import MAX_ULPS
from strategies.model.dtypes import ALL_DTYPES
from strategies.model.operator import Operator
from strategies.model.program import PROGRAMS, ProgramKind
from workers.service.interpreters import parse_remote_target, plan_queues

DEFAULT_SECONDS = 60.0
MAX_JOBS, MAX_CASES, MAX_SEED, MAX_PAIRS = 256, 10**15, 2**63 - 1, 16
FOCUS_SYNONYMS = {"0-size": "empty", "0d": "0-d", "in-place": "inplace", "grad": "gradient", "backward": "gradient"}
NAME = re.compile(r"(?![\s#\d]+$)[^\x00-\x1f\x7f]{1,64}")  # not a number, which would read as an id


def make_plan(
    pairs: list[tuple[Target, Target]],
    ops: Names,
    time: str | float | None,
    cases: int | None,
    seed: int | None,
    jobs: int | None,
    big: str | None = None,
    *,
    family: Names = None,
    only: Names = None,
    ulps: int | None = None,
) -> Plan:
    if (
        big_bytes := None if big is None else parse_bytes(big)
    ) is not None and not LEAST_BUDGET <= big_bytes <= MOST_BUDGET:
        raise InputError(f"the memory for big tensors must be from {LEAST_BUDGET >> 30}GB to {MOST_BUDGET >> 40}TB.")
    backends = [(subject.backend, reference.backend) for subject, reference in pairs]
    if big_bytes and (
        small := next((backend for pair in backends for backend in pair if not backend.takes_big_tensors), None)
    ):
        raise InputError(f"{small.name} does not run big tensors.")
    focus = parse_focus(only)
    if big_bytes and (focus.words or ulps is not None):
        raise InputError("--big draws its own cases and samples their results, so it takes neither --only nor --ulps.")
    if not (named := list(filter(focus.suits, select(ops, family)))):
        raise InputError(f"none of these operators has a case that is {' and '.join(focus.words)}.")
    has_own_cases = bool(big_bytes or focus.words or ulps is not None)
    usable = [op for op in named if not (has_own_cases and isinstance(op, ProgramKind))]
    if not usable:
        raise InputError("programs run without --big, --only and --ulps.")
    if not (operators := [op.name for op in usable if any(can_compare(op, *pair) for pair in pairs)]):
        raise InputError(_why_none(usable, *pairs[0]))
    return Plan(
        operators=operators,
        pairs=pairs,
        seconds=parse_duration(time) if time is not None else DEFAULT_SECONDS if cases is None else None,
        cases=None if cases is None else within(cases, 1, MAX_CASES, "the number of cases"),
        seed=secrets.randbelow(2**31) if seed is None else within(seed, 0, MAX_SEED, "the seed"),
        jobs=None if jobs is None else within(jobs, 1, MAX_JOBS, "the number of jobs"),
        big_bytes=big_bytes,
        focus=focus.words,
        ulps=parse_ulps(ulps),
    )


def local_pairs(
    subjects: str | Sequence[str] | None, references: str | Sequence[str] | None
) -> list[tuple[Target, Target]]:
    left, right = ([given] if isinstance(given, str) else given for given in (subjects, references))
    return _parsed(_paired(left or [None], right or [None]), parse_target)


def _paired(subjects: Sequence[str | None], references: Sequence[str | None]) -> list[tuple[str | None, str | None]]:
    if len(set(subjects)) == 1 or len(set(references)) == 1:
        return list(product(dict.fromkeys(subjects), dict.fromkeys(references)))
    if len(subjects) != len(references):
        raise InputError("give one --reference for all subjects, or one for each.")
    return list(zip(subjects, references, strict=True))


def _parsed(
    given: Sequence[tuple[str | None, str | None]], parse: Callable[[str], Target]
) -> list[tuple[Target, Target]]:
    within(len(given), 1, MAX_PAIRS, "the number of pairs")
    pairs = (
        parse_pair(DEFAULT_SUBJECT if subject is None else subject, reference, parse) for subject, reference in given
    )
    return list(dict.fromkeys(pairs))


def _why_none(operators: list[Operator], subject: Target, reference: Target) -> str:
    calls = [op for op in operators if not isinstance(op, ProgramKind)]
    if lacking := [each.backend for each in (subject, reference) if not all(map(each.backend.has, calls))]:
        return f"{lacking[0].name} has none of these operators."
    runnable = ", ".join(kind.name for kind in PROGRAMS if can_compare(kind, subject, reference)) or "no programs"
    return f"{subject.place} against {reference.place} runs {runnable}."


def parse_focus(only: Names) -> Focus:
    typed = (FOCUS_SYNONYMS.get(word.lower(), word) for word in split_names(only))
    words = tuple(dict.fromkeys(parse_choices(typed, "--only value", (*TRAITS, *ALL_DTYPES))))
    if only is not None and not words:
        raise InputError(f"--only needs a dtype, or one of {', '.join(TRAITS)}.")
    if clash := next((pair for pair in NEVER_TOGETHER if set(pair) <= set(words)), None):
        raise InputError(f"--only asks for cases that have all it names, and none is both {' and '.join(clash)}.")
    return Focus(words)


def parse_ulps(ulps: int | None) -> int | None:
    return None if ulps is None else within(ulps, 0, MAX_ULPS, "the number of ulps")


def as_diff(plan: Plan, base: Target) -> Plan:
    """The plan's subject becomes the head."""
    if len(plan.pairs) > 1 or plan.big_bytes:
        raise InputError("a diff takes one subject and one reference, and no big tensors.")
    [(head, reference)] = plan.pairs
    if not base.is_like(head):
        raise InputError(f"the base is {base.place} and the head is {head.place}. To compare those, use `opfuzz run`.")
    return dataclasses.replace(plan, pairs=[(head, base)], diff_reference=reference)


@dataclass(frozen=True)
class CampaignOptions:
    """A campaign for the workers. None leaves an option to its default."""

    name: str | None = None
    ops: str | list[str] | None = None
    time: str | float | None = None
    cases: int | None = None
    seed: int | None = None
    jobs: int | None = None
    pairs: list[tuple[str | None, str | None]] | None = None  # each a subject and its reference
    recheck: bool | None = None
    webhook: str | None = None
    big: str | None = None
    base: str | None = None  # makes it a diff, whose head is the subject
    family: str | list[str] | None = None
    only: str | list[str] | None = None
    ulps: int | None = None

    def overridden_by(self, other: "CampaignOptions") -> "CampaignOptions":
        given = {key: value for key, value in vars(other).items() if value is not None}
        if given.keys() & {"ops", "family"}:  # together they are one choice of operators
            given |= {"ops": other.ops, "family": other.family}
        return dataclasses.replace(self, **given)

    def pairs_with(self, subjects: list[str], references: list[str]) -> list[tuple[str | None, str | None]] | None:
        """Its pairs, with the sides that are given replaced."""
        if not subjects and not references:
            return self.pairs
        pairs = self.pairs or [(None, None)]
        left: list[str | None] = [*subjects] or [subject for subject, _ in pairs]
        right: list[str | None] = [*references] or [reference for _, reference in pairs]
        return _paired(left, right)

    def plan(self) -> Plan:
        from workers.digests.webhook import check_webhook

        if self.name is not None and not NAME.fullmatch(self.name):
            raise InputError(f"a campaign's name has 1 to 64 characters and is no number, unlike {self.name[:100]!r}.")
        given = [(None, None)] if self.pairs is None else self.pairs
        plan = dataclasses.replace(
            make_plan(
                _parsed([(subject or None, reference or None) for subject, reference in given], parse_remote_target),
                self.ops,
                self.time,
                self.cases,
                self.seed,
                self.jobs,
                self.big,
                family=self.family,
                only=self.only,
                ulps=self.ulps,
            ),
            name=self.name,
            recheck=self.recheck is not False,
            webhook=check_webhook(self.webhook) if self.webhook else None,
        )
        if self.base is None:
            return plan
        plan = as_diff(plan, parse_remote_target(self.base))
        plan_queues(plan)  # it refuses too many labels
        return plan


def check_plan(pair: tuple[Target, Target], seed: int, jobs: int | None, max_elements: int, ulps: int | None) -> Plan:
    """It has yet to get its lines."""
    within(max_elements, 1, MAX_ELEMENTS, "--max-elements")
    within(seed, 0, MAX_SEED, "the seed")
    jobs = None if jobs is None else within(jobs, 1, MAX_JOBS, "the number of jobs")
    return Plan([], [pair], seed, None, None, jobs, max_elements=max_elements, ulps=parse_ulps(ulps))
