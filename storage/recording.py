"""What a campaign writes. Findings go in as soon as they are named, and counts when a shard ends."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

from msgspec.structs import asdict
from sqlalchemy import select
from sqlalchemy.orm import Session, undefer

from fuzzer.finding import Finding, absorb
from fuzzer.support import Support
from fuzzer.tally import Tally
from fuzzer.targets import Build, Target
from storage import evidence
from storage.database import Database
from storage.models import (
    Base,
    BuildRow,
    CampaignRow,
    FindingRow,
    OperatorCountRow,
    ShardRow,
    SightingRow,
    SupportRow,
    now,
)

Row = TypeVar("Row", bound=Base)


def start_campaign(
    database: Database,
    subject: Target,
    reference: Target,
    operators: Sequence[str],
    seed: int,
    seconds: float | None,
    cases: int | None,
) -> int:
    row = CampaignRow(
        state="running", subject=str(subject), reference=str(reference), operators=list(operators), seed=seed
    )
    row.seconds_budget, row.cases_budget = seconds, cases
    with database.writing() as session:
        session.add(row)
    return row.id


def end_campaign(database: Database, campaign: int, state: str) -> None:
    with database.writing() as session:
        row = session.get_one(CampaignRow, campaign)
        row.state, row.ended = state, now()


class ShardRecorder:
    """One shard's view of the database."""

    def __init__(
        self, database: Database, campaign: int, number: int, targets: Iterable[Target], builds: Iterable[Build]
    ) -> None:
        self._database, self._campaign, self._number = database, campaign, number
        self._places = [target.place for target in targets]
        self._builds = list(builds)
        self._counted: Counter[str] = Counter()  # hits that went in with their finding
        self.created: list[FindingRow] = []

    def known(self, op: str) -> tuple[list[Finding], Support]:
        """The operator's findings from any campaign, and what this campaign has learned of its dtypes."""
        with self._database.reading() as session:
            support = Support()
            for row in session.scalars(select(SupportRow).filter_by(campaign_id=self._campaign, op=op)):
                support.returned[row.dtypes], support.refused[row.dtypes] = row.returned, row.refused
            return [evidence.load(row) for row in self._finding_rows(session, op).values()], support

    def record(self, finding: Finding) -> Finding:
        """Stores it, or merges it into the stored finding of the same bug, and returns what is stored."""
        with self._database.writing() as session:
            rows = self._finding_rows(session, finding.op)
            finding = absorb([evidence.load(row) for row in rows.values()], finding)
            row = rows.get(finding.signature) or FindingRow(hits=0, first_campaign_id=self._campaign, status="new")
            evidence.store(row, finding)
            if row.status == "new" and finding.intended:
                row.status = "intended"
            if finding.signature not in rows:
                session.add(row)
                session.flush()
                self._add_hits(session, row, 1)
                self._counted[finding.signature] += 1
                self.created.append(row)
        return finding

    def finish(self, results: Mapping[str, tuple[Tally, Support]]) -> None:
        """Adds each operator's counts, unless an earlier run of this shard has."""
        with self._database.writing() as session:
            if session.get(ShardRow, (self._campaign, self._number)):
                return
            cases = sum(tally.cases for tally, _ in results.values())
            session.add(
                ShardRow(campaign_id=self._campaign, number=self._number, cases=cases, **self._build_ids(session))
            )
            for op, (tally, support) in results.items():
                counts = _get_or_add(session, OperatorCountRow, campaign_id=self._campaign, op=op)
                counts.cases += tally.cases
                counts.compared += tally.compared
                counts.skipped += tally.skipped
                counts.unconfirmed += tally.unconfirmed
                self._add_support(session, op, support)
                hits = tally.hits - self._counted
                for row in session.scalars(select(FindingRow).where(FindingRow.signature.in_(hits))).all():
                    self._add_hits(session, row, hits[row.signature])

    def _finding_rows(self, session: Session, op: str) -> dict[str, FindingRow]:
        query = select(FindingRow).filter_by(op=op, subject=self._places[0], reference=self._places[1])
        rows = session.scalars(query.options(undefer(FindingRow.evidence)).order_by(FindingRow.id))
        return {row.signature: row for row in rows}

    def _build_ids(self, session: Session) -> dict[str, int]:
        subject, reference = (_get_or_add(session, BuildRow, **asdict(build)).id for build in self._builds)
        return {"subject_build_id": subject, "reference_build_id": reference}

    def _add_hits(self, session: Session, row: FindingRow, hits: int) -> None:
        key = {"finding_id": row.id, "campaign_id": self._campaign, **self._build_ids(session)}
        for counted in (row, _get_or_add(session, SightingRow, **key)):
            counted.hits += hits
            counted.last_seen = now()

    def _add_support(self, session: Session, op: str, support: Support) -> None:
        key = {"campaign_id": self._campaign, "op": op}
        rows = {row.dtypes: row for row in session.scalars(select(SupportRow).filter_by(**key))}
        for label in support.returned + support.refused:
            row = rows.get(label) or SupportRow(**key, dtypes=label, returned=0, refused=0)
            row.returned += support.returned[label]
            row.refused += support.refused[label]
            session.add(row)


def _get_or_add(session: Session, table: type[Row], **key: Any) -> Row:
    row = session.scalar(select(table).filter_by(**key))
    if row is None:
        session.add(row := table(**key))
        session.flush()
    return row
