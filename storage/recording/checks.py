"""What a shard of traced calls reads and writes. It counts whole or not at all, and its findings go in at once."""

import zlib
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import msgspec
from sqlalchemy import select, update
from sqlalchemy.orm import Session, undefer

from fuzzer.search.checks.lines import CheckedLine
from fuzzer.search.support import Support
from fuzzer.search.tally import Tally
from storage.campaigns.chunks import unpacked
from storage.campaigns.samples import sample_if_due
from storage.recording.counts import add_counts
from storage.recording.shards import ShardRecorder
from storage.tables.campaigns import ChunkRow, ShareRow
from storage.tables.findings import FindingRow
from storage.tables.locks import locking


class Assignment(NamedTuple):
    lines: list[tuple[int, str]]  # each with its number
    ops_with_findings: set[str]


class ChunkRecorder(ShardRecorder):
    def assignment(self) -> Assignment:
        return self._database.read(self._assignment)

    def finish_chunk(self, lines: list[CheckedLine], counts: Mapping[str, tuple[Tally, Support]]) -> None:
        """`counts` is by operator."""
        self._database.write(self._finish_chunk, lines, counts)

    def _assignment(self, session: Session) -> Assignment:
        chunk = session.get_one(ChunkRow, (self._shard.campaign, self._shard.chunk))
        lines = list(enumerate(unpacked(chunk.text), chunk.first_line))
        ops = set(session.scalars(select(FindingRow.op).distinct()))
        return Assignment(lines, ops)

    def _finish_chunk(
        self, session: Session, lines: list[CheckedLine], counts: Mapping[str, tuple[Tally, Support]]
    ) -> None:
        if (shard := self._shard_row(session)) is None:
            return
        session.delete(shard)
        key, builds = {"campaign_id": shard.campaign_id, "pair": shard.pair}, self._note_builds(session)
        results = {
            "results": zlib.compress(msgspec.json.encode(lines), 1),
            "outcomes": Counter(x.outcome for x in lines),
        }
        session.execute(
            update(ChunkRow).filter_by(campaign_id=shard.campaign_id, number=self._shard.chunk).values(results)
        )
        stored = select(ShareRow).filter_by(**key).where(ShareRow.op.in_(counts)).options(undefer("*"))
        if new := counts.keys() - set(session.scalars(select(ShareRow.op).filter_by(**key))):
            session.add_all(ShareRow(**key, op=op, place=0, recheck_due=False, cases_left=0) for op in sorted(new))
        for share in session.scalars(locking(stored.order_by(ShareRow.op), ShareRow)):
            add_counts(session, share, *counts[share.op])
        hits = sum((tally.hits for tally, _ in counts.values() if tally.hits), Counter[str]())
        self._add_hits(session, builds, hits - Counter(shard.counted))
        sample_if_due(session, shard.campaign_id)
