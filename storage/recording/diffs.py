"""What a shard of a diff reads and writes. Its findings are ordinary ones, whose sightings say what the change did."""

from collections import Counter
from collections.abc import Mapping, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from fuzzer.findings.finding import Finding
from fuzzer.findings.merging import merge
from fuzzer.minimize.recheck import Replay
from fuzzer.oracle.kinds import Effect
from fuzzer.oracle.verdict import SIDES, Side
from fuzzer.search.support import Support
from fuzzer.search.tally import Tally
from fuzzer.targets.target import Build
from storage.campaigns.footprints import Watched
from storage.campaigns.shards import Shard
from storage.campaigns.witnesses import load_testimony
from storage.database import Database
from storage.findings import evidence, life
from storage.findings.builds import find_build, stored_build
from storage.recording.shards import ShardRecorder, record_replay
from storage.tables.findings import DISPROVED, FindingRow, SightingRow
from strategies.model.case import Case


class EffectRecorder(ShardRecorder):
    """Knows only the stored findings that have its effect. Any other is another bug, however well its trigger fits."""

    def __init__(
        self, database: Database, shard: Shard, effect: Effect, builds: Mapping[Side, Build], base: Build, head: Build
    ) -> None:
        super().__init__(database, shard, builds)
        self._effect, self._base, self._head = effect, base, head
        self.signatures: set[str] = set()
        self.on_the_head: dict[str, Replay] = {}  # by signature, for those of which the head mends a case

    def unexamined(self) -> list[Finding]:
        """The operator's other stored findings. Add those that have the effect to `signatures`."""

        def load(session: Session) -> list[Finding]:
            rows = self._rows(session, self._shard.op)
            return [evidence.load(rows[signature]) for signature in rows.keys() - self._covering(session, rows).keys()]

        return self._database.read(load)

    def add_hits(self, session: Session, hits: Counter[str], counted: Sequence[str]) -> None:
        own = {
            signature: count for signature, count in (hits - Counter(counted)).items() if signature in self.signatures
        }
        self._add_hits(session, self._build_ids(session), own)

    def _covering(self, session: Session, rows: Mapping[str, FindingRow]) -> dict[str, Finding]:
        sighted = select(SightingRow.finding_id).filter_by(campaign_id=self._shard.campaign, effect=self._effect)
        ids = set(session.scalars(sighted))
        self.signatures |= {signature for signature, row in rows.items() if row.id in ids}
        return {signature: evidence.load(row) for signature, row in rows.items() if signature in self.signatures}

    def _record(self, session: Session, finding: Finding) -> tuple[Finding, FindingRow | None]:
        rows = self._rows(session, finding.op, locked=True)
        merged = merge(self._covering(session, rows).values(), finding, taken=rows)
        stored, created = super()._record(session, merged)
        self.signatures.add(stored.signature)
        row = created or rows[stored.signature]
        if self._effect == "broke":
            life.note_replay(session, row, stored_build(session, self._base), stands=False)
        if replay := self.on_the_head.get(finding.signature):
            self.on_the_head[stored.signature] = replay
            self._note_the_head(session, row, replay)
        elif self._effect == "broke" and row.status in DISPROVED:
            self._note_the_head(session, row, Replay("stands"))
        return stored, created

    def _note_the_head(self, session: Session, row: FindingRow, replay: Replay) -> None:
        """Under other settings than the base's, the head's result says nothing about the finding's own."""
        if self._shard.spec.records and row.subject == self._head.place:
            record_replay(
                session, row.id, Replay(replay.result, replay.reason), {"subject": self._head}, self._shard.campaign
            )

    def _effect_on(self, signature: str) -> str:
        """A head that mends some cases of a bug and not others has only changed it."""
        replay = self.on_the_head.get(signature)
        return "changed" if replay and replay.result == "stands" else self._effect


class DiffRecorder(ShardRecorder):
    """Counts the cases of the head beside the base, and the hits of each effect in the same transaction."""

    def finish_diff(
        self,
        tally: Tally,
        support: Support,
        seconds: float,
        seen: Watched | str,
        hits: Mapping[EffectRecorder, Counter[str]],
    ) -> None:
        def finish(session: Session) -> None:
            if shard := self._shard_row(session):
                for recorder, own in hits.items():
                    recorder.add_hits(session, own, shard.counted)
                self._finish(session, tally, support, seconds, seen)

        self._database.write(finish)

    def corpus(self, reference: Build) -> list[Case]:
        """The cases that nights on the base have kept: the minimal ones of their findings, and their witnesses."""
        base = self._builds["reference"]
        key = {"op": self._shard.op, "subject": base.place, "reference": reference.place}

        def load(session: Session) -> list[Case]:
            findings = evidence.readable(session, self._shard.op, base.place, reference.place)
            witnesses = load_testimony(session, key, find_build(session, self._builds["subject"])).witnesses
            return [*(each.case for each in findings), *(each.trial.case for each in witnesses)]

        return self._database.read(load)

    def store_builds(self) -> None:
        """The base goes first, so that of two new builds with one version it counts as the older."""
        self._database.write(lambda session: [stored_build(session, self._builds[side]) for side in SIDES[::-1]])
