"""Replaying stored findings on this machine: on one build to move their status, or on several to date one."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, product

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy.orm import Session

from fuzzer.execution.pair import Pair
from fuzzer.execution.selftest import examine
from fuzzer.execution.starting import start_pair
from fuzzer.findings.finding import Finding
from fuzzer.findings.shown_code import shown_code
from fuzzer.minimize import recheck as replaying
from fuzzer.oracle.verdict import SIDES, Side
from fuzzer.targets.target import Build, Target, parse_place
from fuzzer.targets.versions import age
from opfuzz.actions.details import load_details
from storage.database import Database
from storage.findings import evidence, life
from storage.findings.builds import name_of, stored_build
from storage.findings.queries import FindingSummary, summaries
from storage.recording.shards import record_replay
from storage.tables.findings import FindingRow
from strategies.catalogue import lookup
from strategies.errors import InputError, OpfuzzError


class Rechecked(Struct, frozen=True):
    id: int
    op: str
    kind: str
    title: str
    result: str  # stands, gone, withdrawn or unknown
    before: str
    status: str
    build: str | None  # of the target at fault
    reason: str  # why the replay proved nothing, or why the finding is withdrawn
    survivor: str = ""  # the source of a case that still fails, where the minimal one passes


class Release(Struct, frozen=True):
    target: str
    version: str
    commit: str
    files: str  # their hash
    result: str
    reason: str
    name: str  # its version, and what tells it from another build of that


class Bisection(Struct, frozen=True):
    id: int
    releases: list[Release]  # oldest first
    first_with: str | None  # versions
    first_without: str | None  # after the last that has it


def recheck(
    database: Database,
    findings: Sequence[FindingSummary],
    subject: Target | None,
    reference: Target | None,
    *,
    records: bool,
) -> Iterator[Rechecked]:
    """A side that is not given runs in this interpreter. A target that is given must start, and gets the settings of
    each finding unless it has its own. Unless it `records`, nothing in the database changes.
    """
    for places, group in groupby(sorted(findings, key=_places), _places):
        targets = [_target_for(place, given) for given, place in zip((subject, reference), places, strict=True)]
        if tuple(target.place for target in targets) != places:
            yield from (_unproven(each, f"it is a finding of {' against '.join(places)}") for each in group)
            continue
        try:
            pair = start_pair(targets[0], targets[1], exactly=True)
        except OpfuzzError as error:
            for target in filter(None, (subject, reference)):
                examine(target)
            yield from (_unproven(each, str(error)) for each in group)
            continue
        with pair:
            yield from (_recheck_one(database, pair, each, records) for each in group)


def suits(given: Target | None, place: str) -> bool:
    return given is None or _target_for(place, given).place == place


def _target_for(place: str, given: Target | None) -> Target:
    """The one on which to replay a finding of that place. If its place is another, the given one does not suit."""
    stored = parse_place(place)
    return (
        replace(given, settings=given.settings or stored.settings)
        if given and given.is_like(stored)
        else given or stored
    )


def _places(finding: FindingSummary) -> tuple[str, str]:
    return finding.subject, finding.reference


def _recheck_one(database: Database, pair: Pair, found: FindingSummary, records: bool) -> Rechecked:
    try:
        finding = _replayable(database, found.id)
    except InputError as error:
        return _unproven(found, str(error))
    others = database.read(evidence.readable, finding.op, finding.subject, finding.reference)
    if records:
        replayed = replaying.recheck(pair, finding, others)
        status, why_unmoved = database.write(record_replay, found.id, replayed, pair.builds)
    else:
        replayed, status, why_unmoved = replaying.replay(pair, finding, others), found.status, ""
    build, reason = database.read(name_of, pair.builds[finding.side]), why_unmoved or replayed.reason
    survivor = (
        shown_code(lookup(found.op), replayed.survivor.trial, finding.side, pair.targets[finding.side])
        if replayed.survivor
        else []
    )
    [now] = database.read(summaries, FindingRow.id == found.id)
    about = now.id, now.op, now.kind, now.title
    return Rechecked(*about, replayed.result, found.status, status, build, reason, "\n".join(survivor))


def _replayable(database: Database, number: int) -> Finding:
    details = load_details(database, number)
    details.require_its_operator()
    return details.finding


def _unproven(found: FindingSummary, reason: str) -> Rechecked:
    return Rechecked(found.id, found.op, found.kind, found.title, "unknown", found.status, found.status, None, reason)


def bisect(
    database: Database,
    ids: Sequence[int],
    subjects: Sequence[Target],
    references: Sequence[Target],
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Bisection]:
    """Tries every build of the side at fault, since a bug can come and go more than once. It changes no status."""
    findings = {each: _replayable(database, each) for each in ids}
    to_replay: dict[tuple[Target, Target], list[int]] = defaultdict(list)  # so that each pair starts once
    for number, finding in findings.items():
        for targets in _pairs_to_try(number, finding, {"subject": subjects, "reference": references}):
            to_replay[targets].append(number)
    tried, done, total = defaultdict(list), 0, sum(map(len, to_replay.values()))
    on_progress(done, total)
    for targets, numbers in to_replay.items():
        with start_pair(*targets, exactly=True) as pair:
            for number in numbers:
                finding = findings[number]
                others = database.read(evidence.readable, finding.op, finding.subject, finding.reference)
                replayed = replaying.replay(pair, finding, others)
                build, target = pair.builds[finding.side], pair.targets[finding.side]
                if replayed.result != "unknown":
                    database.write(_note, number, build, replayed.result == "stands")
                tried[number].append((target, build, replayed))
                on_progress(done := done + 1, total)
    return [_bisection(number, tried[number]) for number in findings]


def _pairs_to_try(number: int, finding: Finding, given: dict[Side, Sequence[Target]]) -> list[tuple[Target, Target]]:
    [other] = given.keys() - {finding.side}
    if not given[finding.side] or len(given[other]) > 1:
        raise InputError(
            f"finding {number} is the fault of its {finding.side}, {finding.target(finding.side)}. "
            f"Give --{finding.side} for each build to try, and at most one --{other}."
        )
    subjects, references = (_suited(number, finding, side, given[side]) for side in SIDES)
    return list(product(subjects, references))


def _suited(number: int, finding: Finding, side: Side, given: Sequence[Target]) -> list[Target]:
    stored = finding.target(side)
    targets = list(dict.fromkeys(_target_for(stored.place, each) for each in given or [stored]))
    if wrong := next((target for target in targets if target.place != stored.place), None):
        raise InputError(f"the {side} of finding {number} is {stored.place}, not {wrong.place}.")
    return targets


def _bisection(number: int, tried: list[tuple[Target, Build, replaying.Replay]]) -> Bisection:
    builds, releases = [build for _, build, _ in tried], []
    for target, build, replayed in sorted(tried, key=lambda each: age(each[1].version)):
        name = build.version + build.name_among(builds).removeprefix(str(build))
        about = str(target), build.version, build.commit, build.files
        releases.append(Release(*about, replayed.result, replayed.reason, name))
    having = [place for place, release in enumerate(releases) if release.result == "stands"]
    later = releases[having[-1] + 1 :] if having else []
    first_without = next((release.name for release in later if release.result == "gone"), None)
    return Bisection(number, releases, releases[having[0]].name if having else None, first_without)


def _note(session: Session, finding: int, build: Build, stands: bool) -> None:
    life.note_replay(session, evidence.locked_finding(session, finding), stored_build(session, build), stands)
