"""A finding as the JSON in its row, and the columns that follow from it."""

import contextlib

import msgspec
from sqlalchemy import select
from sqlalchemy.orm import Session

from fuzzer.findings.causes import causes
from fuzzer.findings.finding import Finding
from fuzzer.findings.rank import rank
from storage.findings.groups import join_group
from storage.tables.findings import EvidenceRow, FindingRow
from strategies.errors import InputError

_decode = msgspec.json.Decoder(Finding).decode


def load(row: FindingRow) -> Finding:
    try:
        return _decode(row.evidence.json)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"finding {row.id} is damaged in the database: {error}") from None


def store(session: Session, row: FindingRow, finding: Finding) -> None:
    row.signature, row.op, row.kind = finding.signature, finding.op, finding.kind
    row.subject, row.reference = finding.subject, finding.reference
    row.title, row.call, row.elements = finding.title, finding.call, finding.case.elements
    row.dtypes = f" {' '.join(finding.trigger.dtypes)} "
    row.words = f"{finding.title}\n{finding.call}".lower()
    row.evidence = row.evidence or EvidenceRow()
    row.evidence.json = msgspec.json.encode(finding).decode()
    _derive(session, row, finding)


def derive_all(session: Session) -> None:
    """After a migration: reads each finding's errors, rank and causes as this release does.

    A damaged finding stays as it is, and is named when someone opens it.
    """
    for number in session.scalars(select(FindingRow.id).order_by(FindingRow.id)).all():
        row = session.get_one(FindingRow, number)
        with contextlib.suppress(ValueError, LookupError):
            finding = load(row).read_anew()
            row.evidence.json = msgspec.json.encode(finding).decode()
            _derive(session, row, finding)


def _derive(session: Session, row: FindingRow, finding: Finding) -> None:
    found = causes(finding)
    row.rank, row.cause = int(rank(finding)), found[0]
    session.add(row)
    session.flush()
    join_group(session, row, found)
