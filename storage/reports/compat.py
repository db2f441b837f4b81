"""The table of PyTorch's APIs on the build that last ran them."""

from collections import Counter, defaultdict
from typing import Literal

from msgspec import Struct
from sqlalchemy import select
from sqlalchemy.orm import Session

from fuzzer.targets.compat.cells import NAME, RESULTS
from storage.findings.builds import is_older, newest
from storage.tables.campaigns import BuildRow, CampaignRow, CellRow, PairRow
from storage.tables.lookup import existing
from strategies.torch_calls.apis import caller_of

# "broke" is a no, where the build before had a yes.
Answer = Literal["yes", "partly", "no", "broke"]


class Verdict(Struct, frozen=True):
    answer: Answer
    cases: int
    example: str  # a call that went wrong, and how


class ApiRow(Struct, frozen=True):
    api: str
    op: str  # whose cases call it, and so has its findings
    present: Verdict
    spellings: dict[str, Verdict]
    agrees: Verdict | None  # None if no call gave a result

    @property
    def lacking(self) -> dict[str, Verdict]:
        return {name: each for name, each in self.spellings.items() if each.answer != "yes"}

    @property
    def state(self) -> str:
        verdicts = [self.present, *self.spellings.values(), *filter(None, [self.agrees])]
        if any(each.answer == "broke" for each in verdicts):
            return "broke"
        if self.present.answer == "no":
            return "absent"
        if self.agrees and self.agrees.answer != "yes":
            return "different"
        return "lacking a spelling" if self.lacking else "alike" if self.agrees else "not compared"


class CompatTable(Struct, frozen=True):
    build: str = ""
    rows: list[ApiRow] = []

    @property
    def totals(self) -> dict[str, int]:
        return dict(Counter(row.state for row in self.rows).most_common())


def load_compat(session: Session, campaign: int | None = None, ops: list[str] | None = None) -> CompatTable:
    """Over all campaigns on the build of that one, or of the latest."""
    with_cells = session.scalars(select(BuildRow).where(BuildRow.id.in_(select(CellRow.build_id)))).all()
    ran = select(PairRow.subject_build_id).where(PairRow.subject_build_id.in_([each.id for each in with_cells]))
    if campaign is not None:
        ran = ran.filter_by(campaign_id=existing(session, CampaignRow, campaign).id)
    if (chosen := session.scalar(ran.order_by(PairRow.campaign_id.desc()).limit(1))) is None:
        return CompatTable()
    build = session.get_one(BuildRow, chosen)
    older = [each for each in with_cells if each.recorded and each.place == build.place and is_older(each, build)]
    before = _cells(session, newest(older).id) if older else {}
    rows = []
    for api, cells in sorted(_cells(session, chosen).items()):
        verdicts = {name: _verdict(cell, before.get(api, {}).get(name)) for name, cell in sorted(cells.items())}
        if (op := caller_of().get(api)) and op in (ops or [op]):
            present, agrees = verdicts.pop(NAME), verdicts.pop(RESULTS, None)
            rows.append(ApiRow(api, op, present, verdicts, agrees))
    return CompatTable(str(build), rows)


def _cells(session: Session, build: int) -> dict[str, dict[str, CellRow]]:
    found: dict[str, dict[str, CellRow]] = defaultdict(dict)
    for row in session.scalars(select(CellRow).filter_by(build_id=build)):
        found[row.api][row.aspect] = row
    return found


def _verdict(cell: CellRow, before: CellRow | None) -> Verdict:
    """Results that differ in some cases may have been missed before, so only a finding can say that those broke."""
    is_lost = before and before.yes and not (before.no or cell.yes)
    answer: Answer = "broke" if is_lost else "partly" if cell.yes and cell.no else "yes" if cell.yes else "no"
    return Verdict(answer, cell.yes + cell.no, cell.example)
