"""Adds what a shard has run to its operator's share."""

from collections import Counter

from sqlalchemy import select
from sqlalchemy.orm import Session

from fuzzer.search.support import Support
from fuzzer.search.tally import Tally
from storage.tables.campaigns import CellRow, DistancesRow, ShareRow
from storage.tables.locks import locking


def add_counts(session: Session, share: ShareRow, tally: Tally, support: Support) -> None:
    for name, counts in vars(support).items():
        if counts:
            setattr(share, name, dict(Counter(getattr(share, name)) + counts))
    if tally.uncompared:
        share.uncompared = dict(Counter(share.uncompared) + tally.uncompared)
        share.examples = tally.examples | share.examples
    for name in ("cases", "compared", "valid", "valid_compared", "skipped", "unconfirmed", "rechecked"):
        setattr(share, name, getattr(share, name) + getattr(tally, name))
    for (dtype, backward), measured in tally.distances.items():
        key = {
            "campaign_id": share.campaign_id,
            "pair": share.pair,
            "op": share.op,
            "dtype": dtype,
            "backward": backward,
        }
        if (row := session.get(DistancesRow, key)) is None:
            session.add(DistancesRow(**key, **vars(measured)))
            continue
        for name, value in vars(measured).items():
            setattr(row, name, max(row.worst, value) if name == "worst" else getattr(row, name) + value)


def add_cells(session: Session, build: int, tally: Tally) -> None:
    if not tally.cells:
        return
    stored = select(CellRow).filter_by(build_id=build).where(CellRow.api.in_({api for api, _ in tally.cells}))
    in_order = locking(stored.order_by(CellRow.api, CellRow.aspect), CellRow)
    rows = {(row.api, row.aspect): row for row in session.scalars(in_order)}
    for (api, aspect), cell in tally.cells.items():
        if row := rows.get((api, aspect)):
            row.yes, row.no, row.example = row.yes + cell.yes, row.no + cell.no, row.example or cell.example
        else:
            session.add(CellRow(build_id=build, api=api, aspect=aspect, **vars(cell)))
