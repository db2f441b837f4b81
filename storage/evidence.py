"""A finding as the JSON in its row."""

import msgspec

from fuzzer.finding import Finding
from storage.models import EvidenceRow, FindingRow
from strategies.errors import InputError

_decode = msgspec.json.Decoder(Finding).decode


def load(row: FindingRow) -> Finding:
    try:
        return _decode(row.evidence.json)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"finding {row.id} is damaged in the database: {error}") from None


def store(row: FindingRow, finding: Finding) -> None:
    row.signature, row.op, row.kind = finding.signature, finding.op, finding.kind
    row.subject, row.reference = finding.subject, finding.reference
    row.title, row.call, row.elements = finding.title, finding.call, finding.case.elements
    row.dtypes = f" {' '.join(finding.trigger.dtypes)} "
    row.words = f"{finding.title}\n{finding.call}".lower()
    row.evidence = row.evidence or EvidenceRow()
    row.evidence.json = msgspec.json.encode(finding).decode()
