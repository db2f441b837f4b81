"""Finding a row by the id that a user gave."""

from typing import TypeVar

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from storage.tables.base import MAX_ID
from storage.tables.campaigns import BuildRow, CampaignRow
from storage.tables.findings import DecisionRow, FindingRow
from strategies.errors import NotFoundError

Numbered = TypeVar("Numbered", FindingRow, CampaignRow, DecisionRow, BuildRow)


def existing(session: Session, table: type[Numbered], number: int) -> Numbered:
    if 0 < number <= MAX_ID and (row := session.get(table, number)):
        return row
    noun, last = table.__tablename__.removesuffix("s"), session.scalar(select(func.max(table.id)))
    command = "triage" if noun == "decision" else "run"
    hint = (
        f"The {noun}s are numbered 1 to {last}."
        if last
        else f"There are no {noun}s yet: `opfuzz {command}` makes some."
    )
    raise NotFoundError(f"no {noun} {number}. {hint}")
