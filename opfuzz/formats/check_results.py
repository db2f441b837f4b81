"""What a check came to: line by line, and as the table for a pull request."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct
from sqlalchemy import select
from sqlalchemy.orm import Session

from fuzzer.search.checks.lines import LINE_OUTCOMES, LineOutcome
from opfuzz.formats.markdown_tables import cell, table
from storage.campaigns.chunks import checked_lines
from storage.campaigns.status import campaign_status
from storage.findings.queries import summaries
from storage.findings.ranking import ranked
from storage.tables.campaigns import CampaignRow
from storage.tables.findings import FindingRow, SightingRow
from storage.tables.spec import Trace
from strategies.text import code_span, counted
from strategies.traced.origins import split_origin, without_values

HEADINGS = (
    "match",
    "finding",
    "unsupported",
    "not in the catalogue",
    "too large",
    "unreadable",
    "unconfirmed",
    "not as written",
)
MOST_APIS = 5000  # of a file that is no list of calls, each line may have a name of its own
QUOTED = 300  # characters of a line


class LineResult(Struct, frozen=True):
    file: str
    line: int
    column: int | None
    api: str
    outcome: LineOutcome
    note: str
    findings: list[int]
    call: str
    both_refuse: bool

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part is not None)
        about = " ".join([f"#{number}" for number in self.findings])
        about = f"{self.note}. That call hits {about}" if about and self.note else about or self.note
        outcome = f"{self.outcome} ({self.api})" if self.api else self.outcome
        return ": ".join(filter(None, (place, outcome, about)))


def line_results(session: Session, campaign: int) -> Iterator[LineResult]:
    met = select(FindingRow.signature, FindingRow.id).join(SightingRow).filter_by(campaign_id=campaign)
    ids = dict(session.execute(met).all())
    is_traced = isinstance(session.get_one(CampaignRow, campaign).spec, Trace)
    for file, text, line in checked_lines(session, campaign):
        found = [ids[signature] for signature in line.signatures if signature in ids]
        place, call = (file, line.number, line.column), text
        if is_traced:
            recorded, script, number = split_origin(text)
            place, call = (script, number, None), without_values(recorded)
        yield LineResult(
            *place,
            line.api,
            line.outcome,
            line.note,
            found,
            call[:QUOTED],
            line.outcome == "match" and line.both_refuse,
        )


def check_report(session: Session, campaign: int) -> str:
    by_api: dict[str, Counter[str]] = {}
    first_lines: dict[int, LineResult] = {}
    for result in line_results(session, campaign):
        api = result.api if result.api in by_api or len(by_api) < MOST_APIS else ""
        by_api.setdefault(api or "(other)", Counter())[result.outcome] += 1
        for finding in result.findings:
            first_lines.setdefault(finding, result)
    status, total = campaign_status(session, campaign), sum(by_api.values(), Counter[str]())
    [pair] = status.pairs
    targets = (code_span(pair.subject_build or pair.subject), code_span(pair.reference_build or pair.reference))
    lines = [f"### {' against '.join(targets)}: {counted(total.total(), 'call')}, forward and backward", ""]
    if status.state != "finished":
        lines += [f"The check is {status.state}, and some calls have no outcome yet.", ""]
    in_order = sorted(by_api.items(), key=lambda item: (not item[1]["finding"], item[0]))
    rows = [("**all**", total), *((cell(api), counts) for api, counts in in_order)]
    lines += table(
        ("API", "calls", *HEADINGS),
        [(name, f"{n.total():,}", *(f"{n[each]:,}" for each in LINE_OUTCOMES)) for name, n in rows],
    )
    if findings := ranked(summaries(session, FindingRow.id.in_(first_lines))):
        described = [(str(f.id), cell(f.status), cell(f.title), cell(first_lines[f.id].call)) for f in findings]
        lines += ["", *table(("finding", "status", "title", "first call"), described)]
    return "\n".join(lines) + "\n"
