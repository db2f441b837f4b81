"""Decides whether a shard is watched, and tells a campaign what has changed in its build."""

import contextlib
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

from sqlalchemy.orm import Session

from fuzzer.execution.builds import Builds
from fuzzer.execution.pair import Pair
from fuzzer.execution.sandbox import Sandbox
from fuzzer.footprints.changes import Changes, Gate, head_starts
from fuzzer.footprints.common_code import CommonCode
from fuzzer.footprints.lookout import Lookout
from fuzzer.footprints.outline import Outline
from fuzzer.search.schedule import within_the_campaign
from fuzzer.search.scout import Scout
from fuzzer.search.styles import OPENING_CASES
from storage.campaigns import footprints
from storage.campaigns.footprints import Watched
from storage.campaigns.shards import Shard
from storage.database import Database
from storage.findings.builds import find_build
from storage.tables.footprints import FootprintRow
from storage.tables.spec import Diff, Fuzz, Spec
from strategies.errors import InputError

# Indexing takes both cores of a small machine for a quarter of a minute, so a first run's first minute does without.
INDEXING_AFTER = 60.0


class Earlier(NamedTuple):
    """The build with which a campaign's is compared."""

    name: str
    outline: Outline


@dataclass
class Watch:
    """What a sandbox knows of the campaign that it is in."""

    campaign: tuple[str, int, int]  # its database, its id, and the pair
    gate: Gate | None
    fuzzed_before: Collection[str]  # the operators to which this build is not new
    common: CommonCode | None = None  # once the build is indexed


_watches: WeakKeyDictionary[Lookout, Watch] = WeakKeyDictionary()


def index_for_a_gate(spec: Spec, started: Pair | Builds, database: Database) -> Earlier | None:
    """If there is an earlier build with other code, this one is indexed at once."""
    subject, other = _sandboxes(started)
    if not ((isinstance(spec, Diff) or (isinstance(spec, Fuzz) and not spec.cases)) and Lookout.of(subject).has_code):
        return None
    lookout = Lookout.of(subject)
    if isinstance(started, Builds):
        if not (base := Lookout.of(other)).has_code or base.code.key == lookout.code.key:
            return None
        for each, wait in ((lookout, False), (base, True), (lookout, True)):
            each.index(wait=wait)
        lookout.problem = lookout.problem if base.has_code else base.problem
        return Earlier(other.ready().name_among([subject.ready()]), base.code.outline) if lookout.has_code else None
    if earlier := database.read(_fuzzed_before, subject, lookout.code.key):
        lookout.index(wait=True)
    return earlier


def scout_for(shard: Shard, started: Pair | Builds, database: Database, earlier_cases: int) -> Scout | str:
    """Or why the shard is not watched. Its operator has had `earlier_cases` in the campaign."""
    sandbox, campaign = _sandboxes(started)[0], (database.name, shard.campaign, shard.pair)
    watch = _watches.get(lookout := Lookout.of(sandbox))
    if not watch or watch.campaign != campaign:
        watch = _watches[lookout] = Watch(campaign, *_compare(shard, started, database))
    if earlier_cases and lookout.age > INDEXING_AFTER:
        lookout.index(wait=False)
    if not lookout.can_watch(sandbox):
        return lookout.problem
    before = database.read(footprints.footprint_so_far, shard, lookout.code.key)
    watch.common = watch.common or CommonCode(lookout.code.outline)
    steers = not (shard.op in watch.fuzzed_before or shard.is_repeatable)
    return Scout(lookout, watch.common, before, watch.gate, cuts=earlier_cases >= OPENING_CASES, steers=steers)


def seen_by(scout: Scout | str) -> Watched | str:
    if isinstance(scout, str):
        return scout
    return Watched(scout.code.key, scout.code.packed_outline, *scout.end())


def _sandboxes(started: Pair | Builds) -> list[Sandbox]:
    return list((started.side_by_side if isinstance(started, Builds) else started).sandboxes.values())


def _fuzzed_before(session: Session, subject: Sandbox, key: str) -> Earlier | None:
    with contextlib.suppress(InputError):  # a damaged outline only costs the head starts
        before = footprints.build_before(session, find_build(session, subject.ready()))
        if before and before[1] != key and (outline := footprints.load_outline(session, before[1])):
            return Earlier(str(before[0]), outline)
    return None


def _compare(shard: Shard, started: Pair | Builds, database: Database) -> tuple[Gate | None, Collection[str]]:
    earlier, subject = index_for_a_gate(shard.spec, started, database), _sandboxes(started)[0]
    if not (earlier and Lookout.of(subject).can_watch(subject)):
        return None, ()
    code, is_a_diff = Lookout.of(subject).code, isinstance(started, Builds)

    def fuzzed_before(session: Session) -> set[str]:
        return footprints.operators_fuzzed_before(session, shard.campaign, find_build(session, subject.ready()))

    not_new = set() if is_a_diff else database.read(fuzzed_before)
    if not database.read(footprints.has_changes, shard, code.key):
        seconds: dict[str, float] = {}
        with contextlib.suppress(InputError):
            ran = database.read(footprints.load_footprints, FootprintRow.outline == earlier.outline.key)
            blocks = {op: each.blocks for op, each in ran.items() if op not in not_new}
            seconds = within_the_campaign(head_starts(earlier.outline, code.outline, blocks), shard.spec.time or 0)
        changes = Changes.of(code, earlier.outline, earlier.name)
        database.write(footprints.store_changes, shard, code.key, changes, {} if shard.is_repeatable else seconds)
    return Gate.of(code, earlier.outline), not_new
