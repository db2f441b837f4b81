"""A finding's status, and what moves it: a person, a replay, or a campaign that meets it again."""

from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import Struct
from sqlalchemy import Select, func, or_, select, union
from sqlalchemy.orm import Session

from storage.findings.builds import is_older, newest
from storage.tables.base import now
from storage.tables.campaigns import BuildRow, CampaignRow, PairRow
from storage.tables.findings import DISPROVED, OPEN, ChangeRow, DecisionRow, FindingRow, ReplayRow, SightingRow
from storage.tables.lookup import existing
from storage.tables.spec import Diff
from storage.tables.totals import BuildTotalsRow, ReplayTotalsRow, holds
from strategies.errors import InputError

if TYPE_CHECKING:
    from fuzzer.minimize.recheck import Replay
    from fuzzer.oracle.verdict import Side

# `intended` and `duplicate` are judgements that no replay can overturn.
RECHECKED = (*OPEN, *DISPROVED)
RESPELLED = "it passes on a build that had it, now that opfuzz writes its call in another way"
LONGEST_PAUSE = timedelta(days=8)  # between two campaigns of one name. A weekly one still counts as being run.


OF_GROUPS = {"apart", "joined_by"}  # the columns that place a finding by hand


class Change(Struct, frozen=True, omit_defaults=True):
    at: datetime
    old: str
    new: str
    note: str
    build: str | None  # that proved it; None if a person set it
    campaign: int | None
    decision: int | None = None  # the triage that made it
    fields: dict[str, list[Any]] = {}  # `url`, `duplicate_of`, `assignee` and `OF_GROUPS`, each before and after
    by: str = ""  # who decided
    action: str = ""  # "undo" or "redo"
    undone: bool = False

    @property
    def remarks(self) -> list[str]:
        """Its `fields` in words."""
        said = []
        for name, (before, after) in self.fields.items():
            if name in OF_GROUPS:
                said += ["Set apart from its group" if name == "apart" else "Joined to another group"] * bool(after)
                continue
            words = {"url": "Report: {}", "duplicate_of": "Duplicate of #{}", "assignee": "Assigned to {}"}[name]
            if after or name == "assignee":
                said.append(words.format(after or "nobody") + (f" (was {before})" if before else ""))
            elif name == "url":
                said.append(f"Report removed (was {before})")
        return said

    @property
    def origin(self) -> str:
        """Such as "by ann, since undone"."""
        who = " ".join(filter(None, (self.action, self.by and f"by {self.by}")))
        return ", ".join(filter(None, (who, "since undone" * self.undone)))


class Ruling(NamedTuple):
    """None leaves a field as it is."""

    status: str | None = None
    note: str = ""
    url: str | None = None  # empty for none
    duplicate_of: int | None = None
    assignee: str | None = None  # empty for nobody
    url_in_the_note: str | None = None  # for a finding that has no other

    def url_for(self, stored: str | None) -> str | None:
        return (stored or self.url_in_the_note) if self.url is None else (self.url or None)

    def __str__(self) -> str:
        status = f"duplicate of #{self.duplicate_of}" if self.duplicate_of else self.status
        assigned = None if self.assignee is None else f"assigned to {self.assignee or 'nobody'}"
        url = "without a report" if self.url == "" else self.url
        return ", ".join(filter(None, (status, assigned, url, self.note and "a note")))


class Replayed(Struct, frozen=True):
    at: datetime
    build: str
    commit: str
    stands: bool


def triage(session: Session, row: FindingRow, ruling: Ruling, decision: DecisionRow) -> bool:
    """Whether anything has changed."""
    status = ruling.status or row.status
    wanted: dict[str, Any] = {"url": ruling.url_for(row.url)}
    if status != "duplicate" or ruling.duplicate_of is not None:
        wanted["duplicate_of"] = ruling.duplicate_of and _original(session, row.id, ruling.duplicate_of)
    if ruling.assignee is not None:
        wanted |= {"assignee": ruling.assignee or None, "assigned_by_hand": True}
    return set_fields(session, row, status, wanted, note=ruling.note, decision_id=decision.id, who=decision.who)


def set_fields(
    session: Session, row: FindingRow, status: str, wanted: dict[str, Any], note: str = "", **origin: Any
) -> bool:
    """Notes what changes, so that it can be undone. `origin` has further columns of that note."""
    fields = {name: [getattr(row, name), value] for name, value in wanted.items() if getattr(row, name) != value}
    if not (note or fields or status != row.status or origin.get("action")):
        return False
    session.add(ChangeRow(finding_id=row.id, old=row.status, new=status, note=note, fields=fields, **origin))
    for name, value in (wanted | {"status": status}).items():
        setattr(row, name, value)
    return True


def _original(session: Session, finding: int, repeated: int) -> int:
    original, passed = existing(session, FindingRow, repeated), {finding}
    while original.id not in passed and original.duplicate_of is not None:
        passed.add(original.id)
        original = session.get_one(FindingRow, original.duplicate_of)
    if original.id == finding:
        raise InputError(f"finding {finding} would be a duplicate of itself.")
    return original.id


def follow_rule(session: Session, row: FindingRow, old_reason: str, reason: str) -> bool:
    """A rule has come or gone. Says whether the status has changed, which one that a person has set never does."""
    if reason and not old_reason and row.status == "new":
        _change(session, row, "intended", f"By a rule: {reason}", by_a_rule=True)
        return True
    if not reason and row.status == "intended" and _is_intended_by_a_rule(session, row):
        _change(session, row, "new", "No rule matches it any more.", by_a_rule=True)
        return True
    return False


def _is_intended_by_a_rule(session: Session, row: FindingRow) -> bool:
    """One that a rule matched when it was found has no change of status."""
    change = _last_move(session, row)
    return change is None or change.by_a_rule


def weigh_replay(
    session: Session, row: FindingRow, side: "Side", build: BuildRow, replay: "Replay", campaign: int | None = None
) -> str:
    """Moves the finding as far as a replay on this build proves. If that is not at all, says why."""
    reason, stands = "", replay.result == "stands"
    if row.status not in RECHECKED:
        reason = f"a replay does not change the status {row.status}"
    elif stands and row.status in DISPROVED:
        reopen(session, row, side, build, campaign)
    elif replay.result == "withdrawn" and row.status in OPEN:
        _change(session, row, "withdrawn", f"Withdrawn, because {replay.reason}.", build, campaign)
    elif replay.result == "gone" and row.status in OPEN:
        failing = _failing_builds(session, row, side)
        if replay.respelled and build in failing:
            _change(session, row, "withdrawn", f"Withdrawn, because {RESPELLED}.", build, campaign)
        elif not (reason := _why_no_fix(session, side, build, failing, campaign)):
            _change(session, row, "fixed", f"It last failed on {newest(failing)}.", build, campaign)
    note_replay(session, row, build, stands)
    return reason


def _why_no_fix(session: Session, side: "Side", build: BuildRow, failing: list[BuildRow], campaign: int | None) -> str:
    if is_older(build, last := newest(failing)):
        return f"{build} is older than {last}, which has it"
    if not is_older(last, build):
        return f"it has also failed on this very build, {build}"
    still_fuzzed = _being_fuzzed(session, side, campaign) if campaign else set()
    return next((f"{each} has it, and is still being fuzzed" for each in failing if each.id in still_fuzzed), "")


def _being_fuzzed(session: Session, side: "Side", campaign: int) -> set[int | None]:
    """The builds of this campaign, and of the latest one of each other name. Those would open the finding again."""
    own = session.get_one(CampaignRow, campaign)
    latest = (
        select(func.max(CampaignRow.id))
        .where(CampaignRow.name.is_not(None), CampaignRow.name != own.name, ~CampaignRow.is_a(Diff))
        .where(CampaignRow.started > own.started - LONGEST_PAUSE)
        .group_by(CampaignRow.name)
    )
    builds = select(PairRow.subject_build_id if side == "subject" else PairRow.reference_build_id)
    return set(session.scalars(builds.where(or_(PairRow.campaign_id == campaign, PairRow.campaign_id.in_(latest)))))


def note_replay(session: Session, row: FindingRow, build: BuildRow, stands: bool) -> None:
    """One failure on a build outweighs any number of passes there."""
    if earlier := session.get(ReplayRow, (row.id, build.id)):
        stands = stands or earlier.stands
    elif not stands:
        stands = session.scalar(_folded_failures(row).filter_by(build_id=build.id)) is not None
    session.merge(ReplayRow(finding_id=row.id, build_id=build.id, stands=stands, at=now()))


def _folded_failures(row: FindingRow) -> Select[int]:
    return select(ReplayTotalsRow.build_id).where(holds(ReplayTotalsRow.findings, row.id))


def is_newest_failing(session: Session, row: FindingRow, side: "Side", build: BuildRow) -> bool:
    return not is_older(build, newest(_failing_builds(session, row, side)))


def reopen(session: Session, row: FindingRow, side: "Side", build: BuildRow, campaign: int | None) -> None:
    """A disproved finding fails on a build that counts. It has regressed only if that build should have the fix."""
    closing = _last_move(session, row) or ChangeRow()  # a status set directly in the database counts as a person's
    if closing.build_id is None:
        had_the_fix = is_newest_failing(session, row, side, build)
    else:
        proof = session.get_one(BuildRow, closing.build_id)
        had_the_fix = proof.recorded and is_older(proof, build)
    if had_the_fix and row.status == "fixed":
        _change(session, row, "regressed", "It fails again.", build, campaign)
    else:
        before = closing.old if closing.old in OPEN else "new"
        _change(session, row, before, "Open again: it fails on this build.", build, campaign)


def note_regression(session: Session, row: FindingRow, passed_in: int, campaign: int) -> None:
    _change(session, row, row.status, f"A regression: a case of it passed in campaign {passed_in}.", campaign=campaign)


def life_story(session: Session, finding: int) -> tuple[list[Change], list[Replayed]]:
    changes = select(ChangeRow, BuildRow).outerjoin(BuildRow).where(ChangeRow.finding_id == finding)
    replays = select(ReplayRow, BuildRow).join(BuildRow).where(ReplayRow.finding_id == finding)
    return (
        [_as_a_change(row, build) for row, build in session.execute(changes.order_by(ChangeRow.id))],
        [
            Replayed(row.at, str(build), build.commit, row.stands)
            for row, build in session.execute(replays.order_by(ReplayRow.at))
        ],
    )


def _as_a_change(row: ChangeRow, build: BuildRow | None) -> Change:
    fields = {name: values for name, values in row.fields.items() if name != "assigned_by_hand"}
    origin = row.campaign_id, row.decision_id, fields, row.who, row.action, row.void and row.action != "undo"
    return Change(row.at, row.old, row.new, row.note, str(build) if build else None, *origin)


def _change(
    session: Session,
    row: FindingRow,
    status: str,
    note: str,
    build: BuildRow | None = None,
    campaign: int | None = None,
    *,
    by_a_rule: bool = False,
) -> None:
    cause = {"build_id": build.id if build else None, "campaign_id": campaign, "by_a_rule": by_a_rule}
    session.add(ChangeRow(finding_id=row.id, old=row.status, new=status, note=note, **cause))
    row.status = status


def _last_move(session: Session, row: FindingRow) -> ChangeRow | None:
    """The change that gave it its status."""
    changes = select(ChangeRow).filter_by(finding_id=row.id, new=row.status, void=False)
    return session.scalar(changes.where(ChangeRow.old != row.status).order_by(ChangeRow.id.desc()).limit(1))


def _failing_builds(session: Session, row: FindingRow, side: "Side") -> list[BuildRow]:
    """Builds that were only tried count where the finding is known from no other."""
    failing = union(
        select(getattr(SightingRow, f"{side}_build_id")).where(SightingRow.finding_id == row.id),
        select(getattr(BuildTotalsRow, f"{side}_build_id")).where(holds(BuildTotalsRow.findings, row.id)),
        select(ReplayRow.build_id).filter_by(finding_id=row.id, stands=True),
        _folded_failures(row),
    )
    builds = list(session.scalars(select(BuildRow).where(BuildRow.id.in_(failing)).order_by(BuildRow.id)))
    return [each for each in builds if each.recorded] or builds
