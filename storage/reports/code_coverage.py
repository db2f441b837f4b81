"""The code that a campaign ran, or all campaigns on a build."""

from collections.abc import Collection
from typing import Self

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from fuzzer.footprints.coverage import ChangedCode, KernelCoverage, PythonCoverage, Ran
from fuzzer.targets.registry import backend_named
from storage.campaigns.footprints import KEPT_FOR, load_changes, load_ran, of_pair
from storage.tables.campaigns import BuildRow, CampaignRow, PairRow, ShareRow
from storage.tables.footprints import FootprintRow
from storage.tables.lookup import existing
from storage.tables.spec import Diff, DrawingSmall
from strategies.errors import InputError, NotFoundError
from strategies.text import counted


class CodeCoverage(Struct, frozen=True):
    build: str | None = None
    campaign: int | None = None  # None for all on the build
    cases: int = 0  # that were watched
    note: str = ""  # what it leaves out, and why
    kernels: list[KernelCoverage] = []
    python: list[PythonCoverage] = []
    changes: ChangedCode | None = None  # since the base of a diff, or since the build that was fuzzed before

    @classmethod
    def of(cls, ran: Ran, build: BuildRow, campaign: int | None, cases: int, note: str, *, is_narrowed: bool) -> Self:
        return cls(
            str(build),
            campaign,
            cases,
            note,
            ran.kernels(only_near=is_narrowed, of_a_graph=backend_named(build.framework).graph is not None),
            ran.python(only_entered=is_narrowed),
        )


def chosen_pair(session: Session, campaign: int | None = None, subject: str | None = None) -> PairRow | None:
    """The first of that campaign. Without one, of the latest that fuzzed, or else of the latest diff."""
    pairs = select(PairRow, BuildRow).join(BuildRow, BuildRow.id == PairRow.subject_build_id).join(CampaignRow)
    if campaign is not None:
        if not isinstance(existing(session, CampaignRow, campaign).spec, DrawingSmall):
            raise InputError(f"campaign {campaign} is a check, a trace or a run with --big. Those are not watched.")
        pairs = pairs.where(CampaignRow.id == campaign)
    latest = pairs.where(CampaignRow.is_a(DrawingSmall)).order_by(
        CampaignRow.is_a(Diff), CampaignRow.id.desc(), PairRow.number
    )
    found = session.execute(latest if subject else latest.limit(1)).all()
    # Without an interpreter, it stands for any if none ran without one.
    exact = [pair for pair, _ in found if subject in (None, pair.subject)]
    alike = [pair for pair, build in found if subject == build.place]
    if found and not (exact or alike):
        others = ", ".join(dict.fromkeys(pair.subject for pair, _ in found))
        raise NotFoundError(
            f"{'no campaign' if campaign is None else f'campaign {campaign} never'} ran {subject}, only {others}."
        )
    return next(iter(exact or alike), None)


def load_code_coverage(
    session: Session, campaign: int | None = None, subject: str | None = None, ops: Collection[str] | None = None
) -> CodeCoverage:
    """Without a campaign, of all on the build that the latest one ran."""
    if (pair := chosen_pair(session, campaign, subject)) is None:
        return CodeCoverage(
            campaign=campaign,
            note="No campaign or diff has run yet. A check, a trace and a run with --big are not watched.",
        )
    build = session.get_one(BuildRow, pair.subject_build_id)
    wanted = [FootprintRow.build_id == build.id, *([] if campaign is None else of_pair(pair))]
    outline = session.scalar(
        select(FootprintRow.outline).where(*wanted).order_by(FootprintRow.campaign_id.desc()).limit(1)
    )
    wanted += [FootprintRow.outline == outline, *([] if ops is None else [FootprintRow.op.in_(ops)])]
    if outline is None or (ran := load_ran(session, outline, wanted)) is None:
        gone = f"A campaign's footprints are kept for {KEPT_FOR.days} days, and releases before this one took none."
        note = f"Campaign {pair.campaign_id} was not watched, since {pair.unwatched}." if pair.unwatched else gone
        return CodeCoverage(str(build), campaign, note=note)
    cases = int(session.scalar(select(func.sum(FootprintRow.cases)).where(*wanted)) or 0)
    coverage = CodeCoverage.of(
        ran,
        build,
        campaign,
        cases,
        _left_out(session, pair) if cases else "None of these operators had a watched case.",
        is_narrowed=ops is not None,
    )
    changes = load_changes(session, pair, outline) if ops is None else None  # an operator's footprint lacks common code
    return replace(coverage, changes=changes and ran.of_changes(changes))


def _left_out(session: Session, pair: PairRow) -> str:
    every = session.scalar(select(func.sum(ShareRow.cases)).filter_by(campaign_id=pair.campaign_id, pair=pair.number))
    watched = session.scalar(select(func.sum(FootprintRow.cases)).where(*of_pair(pair)))
    if not pair.unwatched or (missing := int(every or 0) - int(watched or 0)) <= 0:
        return ""
    return f"Not watched: {counted(missing, 'case')} of campaign {pair.campaign_id}, since {pair.unwatched}."
