"""Answers what a campaign ran although it ended before its build was indexed."""

from collections.abc import Callable, Collection, Iterable, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from fuzzer.codegen.validate import is_valid
from fuzzer.footprints.footprint import NOT_INDEXED
from fuzzer.search.survey import survey, watching
from fuzzer.targets.target import Target, parse_place
from storage.campaigns.witnesses import load_testimony
from storage.database import Database
from storage.findings.builds import find_build
from storage.reports.code_coverage import CodeCoverage, chosen_pair, load_code_coverage
from storage.tables.campaigns import BuildRow, ShareRow
from strategies.catalogue import OPERATORS
from strategies.model.case import Case
from strategies.model.operator import Operator


def code_coverage(
    database: Database,
    campaign: int | None,
    subject: Target | None,
    ops: Collection[str] | None,
    counting: Callable[[Sequence[str]], Iterable[str]] = iter,
) -> CodeCoverage:
    """If nothing is stored, the `subject` or else the installed build is indexed, and runs the witnesses."""
    named = str(subject) if subject else None
    stored, pair = database.read(load_code_coverage, campaign, named, ops), database.read(chosen_pair, campaign, named)
    if stored.kernels or stored.python or not pair or pair.unwatched != NOT_INDEXED or stored.cases:
        return stored
    with database.reading() as session:
        build, reference = (
            session.get_one(BuildRow, each) for each in (pair.subject_build_id, pair.reference_build_id)
        )
        ran = select(ShareRow.op).filter_by(campaign_id=pair.campaign_id, pair=pair.number).where(ShareRow.cases > 0)
        names = [each for each in session.scalars(ran) if each in OPERATORS and (ops is None or each in ops)]
    cases = 0

    def witnesses(session: Session, op: Operator) -> list[Case]:
        nonlocal cases
        key = {"op": op.name, "subject": build.place, "reference": reference.place}
        kept = [
            each.trial.case for each in load_testimony(session, key, build).witnesses if is_valid(op, each.trial.case)
        ]
        cases += len(kept)
        return kept

    with watching(subject or parse_place(build.place)) as sandbox:
        if database.read(find_build, sandbox.ready()).id != build.id:
            return stored
        seen = survey(sandbox, ((OPERATORS[op], database.read(witnesses, OPERATORS[op])) for op in counting(names)))
    note = f"{stored.note} This is what its witnesses run, which is less. The build is indexed now."
    return CodeCoverage.of(seen, build, campaign, cases, note, is_narrowed=ops is not None) if cases else stored
