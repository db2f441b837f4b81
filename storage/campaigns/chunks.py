"""Lines of traced calls, in the database in pieces, so that any worker can run them and a check can go on later."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec
from sqlalchemy import Select, delete, insert, select, update
from sqlalchemy.orm import Session

from fuzzer.search.checks.lines import LINE_OUTCOMES, CheckedLine
from storage.tables.campaigns import CampaignRow, ChunkRow, PairRow, ShardRow
from storage.tables.lookup import existing
from storage.tables.spec import Check
from strategies.errors import InputError


class Chunk(msgspec.Struct, frozen=True):
    file: str
    first_line: int
    calls: int  # lines that are neither blank nor comments
    text: bytes  # see `packed`
    op: str | None = None  # where the lines are the seeds of this operator


class Tried(NamedTuple):
    file: str
    text: str
    line: CheckedLine


def packed(lines: list[str]) -> bytes:
    return zlib.compress("\n".join(lines).encode(errors="replace"), 1)


def unpacked(text: bytes) -> list[str]:
    return zlib.decompress(text).decode().split("\n")


def store_chunks(session: Session, campaign: int, chunks: Iterable[Chunk]) -> None:
    for number, chunk in enumerate(chunks):
        row = {"campaign_id": campaign, "number": number, "planned": chunk.op is not None}
        session.execute(insert(ChunkRow).values(**row, **msgspec.structs.asdict(chunk)))


def unplanned_chunks(campaign: int) -> Select[ChunkRow]:
    """The first of them."""
    return select(ChunkRow).filter_by(campaign_id=campaign, planned=False).order_by(ChunkRow.number).limit(1)


def reopen_check(session: Session, campaign: int, subject: str, reference: str, queue: str, is_local: bool) -> None:
    """Whoever had its shards loses them, so a chunk still counts once."""
    row, pair = check_to_resume(session, campaign, subject, reference)
    session.execute(delete(ShardRow).filter_by(campaign_id=campaign))
    session.execute(update(ChunkRow).filter_by(campaign_id=campaign, results=None).values(planned=False))
    row.state, row.ended, row.deadline, row.digest, row.is_local = "running", None, None, None, is_local
    pair.queue, pair.declined, pair.problem, pair.abandoned = queue, {}, None, False


def check_to_resume(session: Session, campaign: int, subject: str, reference: str) -> tuple[CampaignRow, PairRow]:
    row, pair = existing(session, CampaignRow, campaign), session.get_one(PairRow, (campaign, 0))
    if not isinstance(row.spec, Check):
        raise InputError(f"campaign {campaign} is no check of calls.")
    if (pair.subject, pair.reference) != (subject, reference):
        raise InputError(f"campaign {campaign} needs --subject {pair.subject} --reference {pair.reference}.")
    return row, pair


def outcome_counts(session: Session, campaign: int) -> tuple[dict[str, int], int]:
    """Also gives the number of lines that have no outcome yet."""
    counts: Counter[str] = Counter()
    calls = 0
    for chunk_calls, outcomes in session.execute(
        select(ChunkRow.calls, ChunkRow.outcomes).filter_by(campaign_id=campaign)
    ):
        calls += chunk_calls
        counts.update(outcomes)
    return {outcome: counts[outcome] for outcome in LINE_OUTCOMES}, calls - counts.total()


def checked_lines(session: Session, campaign: int) -> Iterator[Tried]:
    """In the order of the input, one chunk in memory at a time."""
    done = select(ChunkRow.number).filter_by(campaign_id=campaign).where(ChunkRow.results.is_not(None))
    columns = select(ChunkRow.file, ChunkRow.first_line, ChunkRow.text, ChunkRow.results)
    for number in session.scalars(done.order_by(ChunkRow.number)).all():
        file, first_line, text, results = session.execute(columns.filter_by(campaign_id=campaign, number=number)).one()
        texts = unpacked(text)
        for line in msgspec.json.decode(zlib.decompress(results or b""), type=list[CheckedLine]):
            yield Tried(file, texts[line.number - first_line], line)
