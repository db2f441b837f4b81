"""Stores the code that each operator ran, and keeps that table small."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, bindparam, delete, or_, select
from sqlalchemy.orm import Session, undefer

from fuzzer.footprints.changes import Changes
from fuzzer.footprints.coverage import ChangedCode, Ran
from fuzzer.footprints.footprint import Footprint
from fuzzer.footprints.outline import Outline
from fuzzer.search.schedule import has_had
from storage.campaigns.shards import Shard
from storage.findings.builds import is_older, newest
from storage.tables.base import clock
from storage.tables.campaigns import BuildRow, CampaignRow, PairRow, ShareRow
from storage.tables.footprints import EARLIER, ChangedCodeRow, FootprintRow, OutlineRow
from storage.tables.locks import lock, locked_row, locking
from storage.tables.spec import Fuzz
from strategies.errors import InputError

KEPT_FOR = timedelta(days=2)  # a campaign's own footprints take about 10 MB for each subject

_KEY = ("campaign_id", "pair", "outline", "op")
_OF_A_SHARD = select(FootprintRow.footprint).filter_by(**{name: bindparam(name) for name in _KEY})
_HAS_OUTLINE = select(OutlineRow.key).filter_by(key=bindparam("key"))
# What a diff has tried is still new to the next night.
IS_OF_A_NIGHT = or_(
    FootprintRow.campaign_id == EARLIER,
    FootprintRow.campaign_id.in_(select(CampaignRow.id).where(CampaignRow.is_a(Fuzz))),
)


class Watched(NamedTuple):
    """What a shard has seen."""

    key: str
    packed_outline: bytes
    footprint: Footprint
    head_start: float


def footprint_so_far(session: Session, shard: Shard, outline: str) -> Footprint:
    key = dict(zip(_KEY, (shard.campaign, shard.pair, outline, shard.op), strict=True))
    return _readable(session.scalar(_OF_A_SHARD, key))


def add_footprint(session: Session, shard: Shard, build: int, watched: Watched, cases: int) -> None:
    """The caller has locked the operator's share."""
    if not session.scalar(_HAS_OUTLINE, {"key": watched.key}):
        lock(session, "outline", watched.key)
        if not session.scalar(_HAS_OUTLINE, {"key": watched.key}):
            session.add(OutlineRow(key=watched.key, outline=watched.packed_outline))
    key = {"campaign_id": shard.campaign, "pair": shard.pair, "build_id": build, "outline": watched.key, "op": shard.op}
    _add(session, key, watched.footprint, cases)


def load_outline(session: Session, key: str) -> Outline | None:
    packed = session.scalar(select(OutlineRow.outline).filter_by(key=key))
    return Outline.unpacked(packed) if packed else None


def load_footprints(session: Session, *wanted: ColumnElement[bool]) -> dict[str, Footprint]:
    """By operator. All must have one outline."""
    found: dict[str, Footprint] = {}
    for op, packed in session.execute(select(FootprintRow.op, FootprintRow.footprint).where(*wanted)):
        found[op] = found[op] | Footprint.unpacked(packed) if op in found else Footprint.unpacked(packed)
    return found


def of_pair(pair: PairRow) -> list[ColumnElement[bool]]:
    return [FootprintRow.campaign_id == pair.campaign_id, FootprintRow.pair == pair.number]


def load_ran(session: Session, key: str, wanted: Iterable[ColumnElement[bool]]) -> Ran | None:
    if (outline := load_outline(session, key)) is None:
        return None
    footprints = load_footprints(session, FootprintRow.outline == key, *wanted)
    return Ran(outline, {op: each.blocks for op, each in footprints.items()})


def load_changes(session: Session, pair: PairRow, outline: str) -> Changes | None:
    row = session.get(ChangedCodeRow, (pair.campaign_id, pair.number, outline))
    return Changes.unpacked(row.changes) if row else None


def changed_code(session: Session, pair: PairRow) -> ChangedCode | None:
    """None unless its subject was compared with a build that has other code."""
    compared = select(ChangedCodeRow.outline).filter_by(campaign_id=pair.campaign_id, pair=pair.number)
    with contextlib.suppress(InputError):  # damage must not keep a campaign from ending
        outline = session.scalar(compared.limit(1))
        if outline and (changes := load_changes(session, pair, outline)):
            ran = load_ran(session, outline, of_pair(pair))
            return ran.of_changes(changes) if ran else None
    return None


def fuzzed_builds(session: Session) -> dict[BuildRow, str]:
    """Those that have footprints, each with its latest outline."""
    used = select(FootprintRow.campaign_id, FootprintRow.build_id, FootprintRow.outline).where(IS_OF_A_NIGHT).distinct()
    outlines = {build: outline for _, build, outline in sorted(session.execute(used))}
    return {build: outlines[build.id] for build in session.scalars(select(BuildRow).where(BuildRow.id.in_(outlines)))}


def build_before(session: Session, build: BuildRow) -> tuple[BuildRow, str] | None:
    """The newest older one of its target that has footprints, with its outline."""
    older = {
        each: key for each, key in fuzzed_builds(session).items() if each.place == build.place and is_older(each, build)
    }
    return (newest(older), older[newest(older)]) if older else None


def operators_fuzzed_before(session: Session, campaign: int, build: BuildRow) -> set[str]:
    others = (
        select(FootprintRow.op).filter_by(build_id=build.id).where(FootprintRow.campaign_id != campaign, IS_OF_A_NIGHT)
    )
    return set(session.scalars(others))


def has_changes(session: Session, shard: Shard, outline: str) -> bool:
    return session.get(ChangedCodeRow, (shard.campaign, shard.pair, outline)) is not None


def store_changes(
    session: Session, shard: Shard, outline: str, changes: Changes, head_starts: Mapping[str, float]
) -> None:
    """Unless another slot has."""
    lock(session, "changed code", shard.campaign)
    if has_changes(session, shard, outline):
        return
    session.add(ChangedCodeRow(campaign_id=shard.campaign, pair=shard.pair, outline=outline, changes=changes.packed()))
    shares = select(ShareRow).filter_by(campaign_id=shard.campaign, pair=shard.pair).where(ShareRow.op.in_(head_starts))
    for share in session.scalars(locking(shares, ShareRow, skip_locked=True)):
        share.head_start = max(share.head_start, head_starts[share.op])
        if share.spent < share.head_start:
            share.seconds = has_had(share.spent, share.head_start, 1)


def fold_footprints(session: Session) -> None:
    """Those of an old campaign join their build's, if that is the newest of its target. All others go."""
    old = select(CampaignRow.id).where(CampaignRow.ended < clock(session) - KEPT_FOR)
    by_place = defaultdict[str, list[BuildRow]](list)
    for build in (outlines := fuzzed_builds(session)):
        by_place[build.place].append(build)
    current = {build.id: outlines[build] for build in map(newest, by_place.values())}
    for number, outline in current.items():
        rows = select(FootprintRow).filter_by(build_id=number, outline=outline).options(undefer(FootprintRow.footprint))
        _add_to_their_build(
            session, session.scalars(rows.where(FootprintRow.campaign_id.in_(old), IS_OF_A_NIGHT)).all()
        )
    outdated = (FootprintRow.campaign_id == EARLIER) & FootprintRow.build_id.not_in(current)
    session.execute(delete(FootprintRow).where(or_(FootprintRow.campaign_id.in_(old), outdated)))
    session.execute(delete(ChangedCodeRow).where(ChangedCodeRow.campaign_id.in_(old)))
    session.execute(delete(OutlineRow).where(OutlineRow.key.not_in(select(FootprintRow.outline).distinct())))


def _add_to_their_build(session: Session, rows: Iterable[FootprintRow]) -> None:
    for row in rows:
        key = {"campaign_id": EARLIER, "pair": 0, "build_id": row.build_id, "outline": row.outline, "op": row.op}
        _add(session, key, Footprint(_readable(row.footprint).steps), row.cases)


def _add(session: Session, key: Mapping[str, object], footprint: Footprint, cases: int) -> None:
    if row := locked_row(session, FootprintRow, skip_locked=False, **key):
        row.footprint, row.cases = (_readable(row.footprint) | footprint).packed(), row.cases + cases
    else:
        session.add(FootprintRow(**key, footprint=footprint.packed(), cases=cases))


def _readable(packed: bytes | None) -> Footprint:
    with contextlib.suppress(InputError):  # the campaign then starts it anew
        if packed:
            return Footprint.unpacked(packed)
    return Footprint()
