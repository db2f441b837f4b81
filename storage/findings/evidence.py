"""A finding as the JSON in its row, and the columns that follow from it."""

import contextlib

import msgspec
from msgspec.structs import replace
from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from fuzzer.explanation.grounds import grounds
from fuzzer.explanation.rank import rank
from fuzzer.findings.cause import cause_of
from fuzzer.findings.finding import Finding
from storage.findings.groups import regroup
from storage.findings.owners import assign_by_default
from storage.tables.findings import EvidenceRow, FindingRow
from storage.tables.locks import lock, locking
from strategies.catalogue import OPERATORS, lookup
from strategies.errors import InputError
from strategies.model.program import PROGRAMS

LONGEST_CAUSE = 500  # characters. PostgreSQL's index takes 2,700 bytes.

_decode = msgspec.json.Decoder(Finding).decode
_OF_OPERATORS = (
    select(FindingRow)
    .where(FindingRow.op.in_(bindparam("ops", expanding=True)))
    .filter_by(subject=bindparam("subject"), reference=bindparam("reference"))
    .order_by(FindingRow.id)
)
_LOCKED_OF_OPERATORS = locking(_OF_OPERATORS, FindingRow)


def load(row: FindingRow) -> Finding:
    try:
        return _decode(row.evidence.json)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"finding {row.id} is damaged in the database: {error}") from None


def of_operator(session: Session, op: str, subject: str, reference: str, *, locked: bool = False) -> list[FindingRow]:
    """Those on these places that a failure of the operator may repeat. All kinds of program count as one operator."""
    if locked:
        lock_operators(session, op)
    key = {"ops": _counted_as_one(op), "subject": subject, "reference": reference}
    return list(session.scalars(_LOCKED_OF_OPERATORS if locked else _OF_OPERATORS, key))


def _counted_as_one(op: str) -> list[str]:
    kinds = [kind.name for kind in PROGRAMS]
    return kinds if op in kinds else [op]


def lock_operators(session: Session, *ops: str) -> None:
    """Whoever adds to their findings, or changes the evidence of one, does this before reading any."""
    lock(session, "findings", *(_counted_as_one(op)[0] for op in ops))


def locked_finding(session: Session, number: int) -> FindingRow:
    """With its evidence."""
    lock_operators(session, *session.scalars(select(FindingRow.op).filter_by(id=number)))
    return session.scalars(locking(select(FindingRow).filter_by(id=number), FindingRow)).one()


def readable(session: Session, op: str, subject: str, reference: str) -> list[Finding]:
    """The operator's findings on these places, without those that are damaged."""
    found = []
    for row in of_operator(session, op, subject, reference):
        with contextlib.suppress(InputError):
            found.append(load(row))
    return found


def store(session: Session, row: FindingRow, finding: Finding) -> None:
    row.signature, row.op, row.kind = finding.signature, finding.op, finding.kind
    row.subject, row.reference = finding.subject, finding.reference
    row.title, row.call, row.elements = finding.title, finding.call, finding.case.elements
    row.dtypes = f" {' '.join(finding.trigger.dtypes)} "
    row.explained = finding.is_explained
    row.evidence = row.evidence or EvidenceRow()
    row.evidence.json = msgspec.json.encode(finding).decode()
    before = row.cause
    _derive(session, row, finding)
    if row.cause != before:
        regroup(session, [row])


def derive_all(session: Session) -> None:
    """After a migration: reads each finding's errors, rank and cause as this release does.

    A damaged finding stays as it is, and is named when someone opens it.
    """
    for number in session.scalars(select(FindingRow.id).order_by(FindingRow.id)).all():
        row = session.get_one(FindingRow, number)
        with contextlib.suppress(ValueError, LookupError):
            finding = load(row).read_anew()
            with contextlib.suppress(InputError):  # the operator of a plugin that is not installed here
                finding = replace(finding, family=lookup(finding.op).family)
            row.evidence.json = msgspec.json.encode(finding).decode()
            _derive(session, row, finding)
        regroup(session, [row])


def _derive(session: Session, row: FindingRow, finding: Finding) -> None:
    row.rank, row.cause = int(rank(finding)), str(cause_of(finding))[:LONGEST_CAUSE]
    called = (step.call.op for step in finding.case.steps if step.call.op in OPERATORS)
    row.family, row.ops = finding.family, list(dict.fromkeys(called)) or [finding.op]
    row.at_fault, row.basis = finding.side, grounds(finding).basis
    row.source = msgspec.to_builtins(list(finding.locations))
    outcome, places = finding.failure.at_fault, (each for each in finding.locations if each.kind != "kernel")
    texts = finding.title, finding.call, outcome.headline, row.cause, *outcome.stack[:1], *map(str, places)
    row.words = "\n".join(texts).lower()
    assign_by_default(session, row)
    session.add(row)
    session.flush()
