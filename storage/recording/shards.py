"""What a shard writes. Findings go in as soon as they are named, and counts when it ends."""

from collections import Counter
from collections.abc import Mapping

from sqlalchemy import select, update
from sqlalchemy.orm import Session, lazyload

from fuzzer.findings.finding import Finding
from fuzzer.findings.intended import Rule
from fuzzer.findings.merging import merge, same_bug
from fuzzer.findings.witnesses import Testimony
from fuzzer.minimize.explain_stored import with_explanation
from fuzzer.minimize.recheck import Replay
from fuzzer.oracle.verdict import Side
from fuzzer.search.schedule import Yield, has_had, weight
from fuzzer.search.support import Support
from fuzzer.search.tally import Tally
from fuzzer.targets.target import Build
from storage.campaigns.footprints import Watched, add_footprint
from storage.campaigns.lifecycle import rechecked_statuses
from storage.campaigns.samples import sample_if_due
from storage.campaigns.shards import Shard
from storage.campaigns.witnesses import load_testimony, store_testimony
from storage.campaigns.yields import credit
from storage.database import Database
from storage.findings import evidence, life
from storage.findings.builds import find_build, stored_build
from storage.findings.groups import groups_begun_by
from storage.findings.rules import users_rules
from storage.recording.briefing import Briefing, load_briefing
from storage.recording.counts import add_cells, add_counts
from storage.tables.base import now
from storage.tables.campaigns import PairRow, ShardKind, ShardRow, ShareRow
from storage.tables.findings import DISPROVED, FindingRow, SightingRow
from storage.tables.locks import locked_row, locking, update_unless_locked
from storage.tables.spec import Big


def record_replay(
    session: Session, finding_id: int, replay: Replay, builds: Mapping[Side, Build], campaign: int | None = None
) -> tuple[str, str]:
    """Gives the finding's status afterwards and, if the replay proved nothing, the reason."""
    row = evidence.locked_finding(session, finding_id)
    if replay.result == "unknown":
        return row.status, replay.reason
    stored = evidence.load(row)
    build = stored_build(session, builds[stored.side], recorded=True)
    reason = life.weigh_replay(session, row, stored.side, build, replay, campaign)
    if replay.successor and life.is_newest_failing(session, row, stored.side, build):
        evidence.store(session, row, replay.successor.judged_by(users_rules(session)))
    return row.status, reason


class ShardRecorder:
    """One shard's view of the database. Each step is safe to repeat, after an outage or on another worker."""

    def __init__(self, database: Database, shard: Shard, builds: Mapping[Side, Build]) -> None:
        self._database, self._shard, self._builds = database, shard, builds
        self._places: dict[str, str] = {side: build.place for side, build in builds.items()}
        self._key = {"op": shard.op, **self._places}
        self.created: list[FindingRow] = []

    def known(self, op: str = "") -> list[Finding]:
        """The findings, from any campaign, of the shard's operator or of the one given."""
        op = op or self._shard.op
        return self._database.read(lambda session: list(self._covering(session, self._rows(session, op)).values()))

    def briefing(self) -> Briefing:
        return self._database.read(load_briefing, self._shard)

    def testimony(self) -> Testimony:
        return self._database.read(
            lambda session: load_testimony(session, self._key, find_build(session, self._builds["subject"]))
        )

    def keep(self, testimony: Testimony) -> None:
        self._database.write(
            lambda session: store_testimony(
                session, self._key, stored_build(session, self._builds["subject"]), testimony
            )
        )

    def rules(self) -> list[Rule]:
        return self._database.read(users_rules)

    def record(self, finding: Finding) -> Finding:
        """Stores it, or merges it into the stored finding of the same bug, and returns what is stored."""
        stored, created = self._database.write(self._record, finding)
        self.created += [created] if created else []
        return stored

    def due_for_recheck(self) -> list[FindingRow]:
        return self._database.read(self._due_for_recheck)

    def record_replay(self, finding_id: int, replay: Replay) -> None:
        self._database.write(record_replay, finding_id, replay, self._builds, self._shard.campaign)

    def to_explain(self) -> Finding:
        return self._database.read(lambda session: evidence.load(session.get_one(FindingRow, self._shard.finding)))

    def finish_explaining(self, before: Finding, after: Finding, seconds: float) -> None:
        self._database.write(self._finish_explaining, before, after, seconds)

    def finish(self, tally: Tally, support: Support, seconds: float, seen: Watched | str = "") -> None:
        """Adds the counts, unless another run of this shard has. `seen` is its footprint, or why it has none."""
        self._database.write(self._finish, tally, support, seconds, seen)

    def _record(self, session: Session, finding: Finding) -> tuple[Finding, FindingRow | None]:
        rows = self._rows(session, finding.op, locked=True)
        covering = self._covering(session, rows)
        namesake = rows.get(finding.signature) if finding.signature not in covering else None
        is_back = namesake and same_bug(evidence.load(namesake), finding)
        finding = merge(covering.values(), finding, taken=() if is_back else rows)
        row, earlier = rows.get(finding.signature), covering.get(finding.signature)
        created = None
        if row is None:
            row = created = FindingRow(hits=0, first_campaign_id=self._shard.campaign, status="new")
        elif earlier is None:
            build = stored_build(session, self._builds[finding.side], recorded=True)
            life.reopen(session, row, finding.side, build, self._shard.campaign)
        evidence.store(session, row, finding)
        if row.status == "new" and finding.intended and not (earlier and earlier.intended):
            row.status = "intended"
        if created and finding.passed_in:
            life.note_regression(session, row, finding.passed_in, self._shard.campaign)
        if created:
            effect = "broke" if finding.passed_in else ""
            self._add_hits(session, self._build_ids(session), {finding.signature: 1}, effect)
            if shard := self._shard_row(session):
                shard.counted = [*shard.counted, finding.signature]
        return finding, created

    def _due_for_recheck(self, session: Session) -> list[FindingRow]:
        statuses = rechecked_statuses(self._shard.spec)
        rows = self._rows(session, self._shard.op).values()
        return [row for row in rows if row.status in statuses and row.op == self._shard.op]

    def _finish(self, session: Session, tally: Tally, support: Support, seconds: float, seen: Watched | str) -> None:
        if (shard := self._shard_row(session)) is None:
            return
        session.delete(shard)
        builds = self._note_builds(session)
        share = locked_row(session, ShareRow, campaign_id=shard.campaign_id, pair=shard.pair, op=shard.op)
        if share is None:  # the shard was set aside, and its campaign has been folded since
            return
        if isinstance(seen, Watched):
            add_footprint(session, self._shard, builds["subject_build_id"], seen, tally.cases)
            share.head_start = max(share.head_start, seen.head_start)
        elif seen and session.get_one(PairRow, (shard.campaign_id, shard.pair)).unwatched != seen:
            update_unless_locked(
                session, PairRow, {"unwatched": seen}, campaign_id=shard.campaign_id, number=shard.pair
            )
        if share.head_start and self._has_broken(session):  # the change has shown, and others may not have
            share.head_start = 0
        if self._shard.kind == ShardKind.FUZZ:
            spent, groups = max(seconds - tally.minimizing, 0), groups_begun_by(session, shard.counted)
            earned = self._earned(session, len(shard.counted), spent)
            share.spent, share.last_spent, share.last_groups = share.spent + spent, spent, groups
            share.seconds = has_had(share.spent, share.head_start, earned.shares * weight(share.op))
            if tally.has_no_case:
                share.cases_left, share.has_no_case = 0, True
        add_counts(session, share, tally, support)
        add_cells(session, builds["subject_build_id"], tally)
        self._add_hits(session, builds, tally.hits - Counter(shard.counted))
        sample_if_due(session, shard.campaign_id)

    def _finish_explaining(self, session: Session, before: Finding, after: Finding, seconds: float) -> None:
        if (shard := self._shard_row(session)) is None or shard.finding is None:
            return
        session.delete(shard)
        row = evidence.locked_finding(session, shard.finding)
        evidence.store(session, row, with_explanation(evidence.load(row), before, after))
        pair = update(PairRow).filter_by(campaign_id=shard.campaign_id, number=shard.pair)
        session.execute(pair.values(explaining=PairRow.explaining + seconds))

    def _has_broken(self, session: Session) -> bool:
        broke = select(SightingRow.finding_id).filter_by(campaign_id=self._shard.campaign, effect="broke")
        return session.scalar(broke.join(FindingRow).where(FindingRow.op == self._shard.op).limit(1)) is not None

    def _earned(self, session: Session, findings: int, seconds: float) -> Yield:
        if isinstance(self._shard.spec, Big):  # its yield says nothing of small cases
            return Yield()
        return credit(session, self._key, seconds, findings)

    def _shard_row(self, session: Session) -> ShardRow | None:
        return locked_row(session, ShardRow, campaign_id=self._shard.campaign, number=self._shard.number)

    def _rows(self, session: Session, op: str, *, locked: bool = False) -> dict[str, FindingRow]:
        rows = evidence.of_operator(session, op, **self._places, locked=locked)
        return {row.signature: row for row in rows}

    def _covering(self, session: Session, rows: Mapping[str, FindingRow]) -> dict[str, Finding]:
        """A failure that meets the trigger of a disproved finding may be another bug. If it is the same one, storing
        it opens that finding again, unless the build is only being tried.
        """
        left_out = DISPROVED if self._shard.spec.records else ()
        return {signature: evidence.load(row) for signature, row in rows.items() if row.status not in left_out}

    def _effect_on(self, signature: str) -> str:
        """Of a diff, on a finding that it sights."""
        return ""

    def _build_ids(self, session: Session) -> dict[str, int]:
        recorded = self._shard.spec.records
        rows = {side: stored_build(session, build, recorded=recorded) for side, build in self._builds.items()}
        return {f"{side}_build_id": row.id for side, row in rows.items()}

    def _note_builds(self, session: Session) -> dict[str, int]:
        """As those of the shard's pair. Gives their ids."""
        builds = self._build_ids(session)
        pair = session.get_one(PairRow, (self._shard.campaign, self._shard.pair))
        if any(getattr(pair, name) != number for name, number in builds.items()):
            update_unless_locked(session, PairRow, builds, campaign_id=pair.campaign_id, number=pair.number)
        return builds

    def _add_hits(self, session: Session, builds: Mapping[str, int], hits: Mapping[str, int], effect: str = "") -> None:
        """`hits` is by signature."""
        if not hits:
            return
        key = {"campaign_id": self._shard.campaign, **builds}
        met = select(FindingRow).where(FindingRow.signature.in_(hits)).options(lazyload(FindingRow.evidence))
        rows = {row.id: row for row in session.scalars(locking(met.order_by(FindingRow.id), FindingRow))}
        seen = session.scalars(select(SightingRow).filter_by(**key).where(SightingRow.finding_id.in_(rows)))
        sightings = {each.finding_id: each for each in seen}
        for row in rows.values():
            sighting = sightings.get(row.id) or SightingRow(
                finding_id=row.id, **key, hits=0, effect=effect or self._effect_on(row.signature)
            )
            session.add(sighting)
            sighting.subject_environment = self._builds["subject"].environment
            sighting.reference_environment = self._builds["reference"].environment
            for counted in (row, sighting):
                counted.hits += hits[row.signature]
                counted.last_seen = now()
