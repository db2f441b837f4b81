"""Each operator's witnesses. They move on from build to build, so nightly builds do not make the table grow."""

import contextlib
import zlib
from collections.abc import Mapping

import msgspec
from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session, undefer

from fuzzer.findings.witnesses import Testimony
from storage.findings.builds import is_older, newest
from storage.tables.campaigns import BuildRow, WitnessesRow
from storage.tables.locks import lock

_decode = msgspec.msgpack.Decoder(Testimony).decode
_OF_ALL_BUILDS = (
    select(BuildRow, WitnessesRow)
    .select_from(WitnessesRow)
    .filter_by(subject=bindparam("subject"), reference=bindparam("reference"), op=bindparam("op"))
    .join(BuildRow)
    .options(undefer(WitnessesRow.testimony))
)


def load_testimony(session: Session, key: Mapping[str, str], build: BuildRow) -> Testimony:
    """That of this build, or else of the newest older one. `key` has the two places and the operator."""
    return _testimony_in(_row(session, key, build))


def store_testimony(session: Session, key: Mapping[str, str], build: BuildRow, testimony: Testimony) -> None:
    lock(session, "witnesses", key["op"])
    row = _row(session, key, build)
    if (stored := _testimony_in(row)).campaign == testimony.campaign:  # by a shard beside this one
        testimony = testimony.including(stored.witnesses)
    row = row or WitnessesRow(**key)
    row.build_id, row.testimony = build.id, zlib.compress(msgspec.msgpack.encode(testimony), 1)
    session.add(row)


def _row(session: Session, key: Mapping[str, str], build: BuildRow) -> WitnessesRow | None:
    usable = {each: row for each, row in session.execute(_OF_ALL_BUILDS, key) if not is_older(build, each)}
    return usable[newest(usable)] if usable else None


def _testimony_in(row: WitnessesRow | None) -> Testimony:
    with contextlib.suppress(zlib.error, msgspec.DecodeError):  # the shard then picks new ones
        if row:
            return _decode(zlib.decompress(row.testimony))
    return Testimony()
