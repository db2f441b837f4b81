"""A shard is a small, repeatable piece of a campaign, and running one is a plain function call."""

import gc
import math
import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from fuzzer.codegen.validate import validate
from fuzzer.execution.builds import Builds
from fuzzer.execution.pair import Pair
from fuzzer.execution.sandbox import Interrupted
from fuzzer.findings.finding import Finding
from fuzzer.findings.known import KnownFindings
from fuzzer.findings.merging import same_bug
from fuzzer.findings.witnesses import Testimony, Witnesses
from fuzzer.minimize.explain_stored import explain_stored
from fuzzer.minimize.recheck import as_it_was_judged, recheck, replay
from fuzzer.minimize.replay import Explaining, Replayer
from fuzzer.oracle.kinds import Effect
from fuzzer.search.big import fuzz_big
from fuzzer.search.checks.checker import check_lines
from fuzzer.search.diff import can_replay, diff, is_the_changes_doing, shows
from fuzzer.search.fuzzing import fuzz
from fuzzer.search.loop import Loop
from fuzzer.search.regressions import replay_witnesses
from fuzzer.search.schedule import seconds_allowed
from fuzzer.search.scout import Scout
from fuzzer.search.styles import FANNED_OUT, Style, styles_for
from fuzzer.search.tally import Tally
from storage.campaigns.shards import Shard
from storage.database import Database
from storage.findings import evidence
from storage.recording.briefing import Briefing
from storage.recording.checks import ChunkRecorder
from storage.recording.diffs import DiffRecorder, EffectRecorder
from storage.recording.shards import ShardRecorder
from storage.tables.campaigns import ShardKind
from storage.tables.findings import OPEN
from storage.tables.spec import Big, Check, Diff, Fuzz
from strategies.catalogue import lookup
from strategies.draw.focus import Focus
from strategies.model.operator import Operator
from workers.watching import scout_for, seen_by


class ShardDone(Struct, frozen=True, tag=True):
    cases: int
    created: tuple[str, ...]  # a line for each new finding


@np.errstate(all="ignore")  # cases hold NaN and huge values on purpose
def run_shard(
    shard: Shard,
    started: Pair | Builds,
    database: Database,
    should_stop: Callable[[], bool] = lambda: False,
    *,
    is_local: bool = False,
) -> ShardDone:
    """One that is stopped counts as far as it came. One that fails keeps its findings, and its next try counts.

    Only one that `is_local`, and so runs as the user who started it, reads the files that its lines name.
    """
    match shard.spec, started:
        case Check() as check, Pair() as pair:
            return _check(shard, check, pair, database, should_stop, is_local)
        case Diff() as spec, Builds() as builds:
            return _diff(shard, spec, builds, database, should_stop)
        case Fuzz() as search, Pair() as pair if shard.kind == ShardKind.EXPLAIN:
            return _explain(shard, search, pair, database)
        case Fuzz() | Big() as search, Pair() as pair:
            return _search(shard, search, pair, database, should_stop)
    raise ValueError(f"the targets of campaign {shard.campaign} do not suit its spec")


def _search(
    shard: Shard, spec: Fuzz | Big, pair: Pair, database: Database, should_stop: Callable[[], bool]
) -> ShardDone:
    briefing = (recorder := ShardRecorder(database, shard, pair.builds)).briefing()
    is_fuzzing = shard.kind == ShardKind.FUZZ and isinstance(spec, Fuzz)
    scout, started = scout_for(shard, pair, database, briefing.cases) if is_fuzzing else "", time.monotonic()

    def known_of(op: Operator) -> KnownFindings:
        return KnownFindings(op, recorder.known(op.name), recorder.record, briefing.rules)

    loop = Loop(pair, known_of(lookup(shard.op)), briefing.support.copy(), spec.ulps, Explaining.LATER)
    loop.known_of, loop.scout = known_of, scout if isinstance(scout, Scout) else None

    def finish() -> None:
        recorder.finish(loop.tally, loop.support.since(briefing.support), time.monotonic() - started, seen_by(scout))

    try:
        if shard.kind == ShardKind.RECHECK:
            _recheck(pair, recorder, loop.tally, should_stop)
        elif isinstance(spec, Big):
            fuzz_big(loop, spec.big, shard.seed, shard.cases, should_stop)
        else:
            _fuzz(shard, spec, briefing, loop, recorder, should_stop)
        loop.tally.has_no_case = shard.kind == ShardKind.FUZZ and not (loop.tally.cases or should_stop())
    except Interrupted:
        finish()
        raise
    finish()
    return _done(loop.tally.cases, recorder)


def _fuzz(
    shard: Shard, spec: Fuzz, briefing: Briefing, loop: Loop, recorder: ShardRecorder, should_stop: Callable[[], bool]
) -> None:
    def draw(styles: Sequence[Style]) -> None:
        loop.has_had_enough = _has_had_enough(shard, loop.tally, should_stop)
        fuzz(loop, shard.seed, shard.cases, loop.has_had_enough, briefing.seeds, Focus(spec.only), styles)

    if spec.is_narrow:  # so it keeps no witnesses
        draw(FANNED_OUT)
        return
    before, files = recorder.testimony(), loop.pair.builds["subject"].files
    # On a new build the witnesses are a shard of their own, so those of all operators have run before much is drawn.
    alone = before.files != files and not shard.is_repeatable
    is_due = before.campaign != shard.campaign
    kept = replay_witnesses(loop, before, should_stop, as_cases=alone) if is_due else before.witnesses
    if kept is None:
        return
    loop.witnesses = Witnesses(loop.op, kept)
    if loop.scout:
        loop.scout.witnesses = loop.witnesses
    if not loop.tally.cases:
        draw(FANNED_OUT if briefing.seeds else styles_for(shard.cases, briefing.cases))
    after = Testimony(shard.campaign, frozenset(loop.known.by_signature), loop.witnesses.kept, files)
    if after != before:
        recorder.keep(after)


def _explain(shard: Shard, spec: Fuzz, pair: Pair, database: Database) -> ShardDone:
    started, op, recorder = time.monotonic(), lookup(shard.op), ShardRecorder(database, shard, pair.builds)
    validate(op, (finding := recorder.to_explain()).case)
    replayer = Replayer(as_it_was_judged(pair, finding), op)
    rivals = [each for each in recorder.known() if each.signature != finding.signature]
    explained = finding if finding.is_explained else explain_stored(replayer, finding, rivals)
    if not spec.is_narrow and (before := recorder.testimony()).campaign == shard.campaign:
        witnesses = Witnesses(op, before.witnesses)
        witnesses.consider(replayer.near_misses, [explained])
        recorder.keep(replace(before, witnesses=witnesses.kept))
    recorder.finish_explaining(finding, explained, time.monotonic() - started)
    return _done(0)


def _has_had_enough(shard: Shard, tally: Tally, should_stop: Callable[[], bool]) -> Callable[[], bool]:
    deadline = time.monotonic() + (math.inf if shard.is_repeatable else seconds_allowed(shard.cases))
    return lambda: should_stop() or (bool(tally.cases or tally.hits) and time.monotonic() - tally.minimizing > deadline)


def _diff(shard: Shard, spec: Diff, builds: Builds, database: Database, should_stop: Callable[[], bool]) -> ShardDone:
    op, both = lookup(shard.op), builds.side_by_side
    recorder = DiffRecorder(database, shard, both.builds)
    recorder.store_builds()
    (cases, before, rules, _), recorders, loops = recorder.briefing(), [], {}
    scout, started = scout_for(shard, builds, database, cases), time.monotonic()
    screen = Loop(both, KnownFindings(op), before.copy(), spec.ulps)
    screen.scout = scout if isinstance(scout, Scout) else None
    for effect, pair in builds.by_effect.items():
        own = EffectRecorder(database, shard, effect, pair.builds, both.builds["reference"], both.builds["subject"])
        record = partial(_record_effect, builds, effect, op, own, set())
        recorders.append(own)
        loops[effect] = Loop(
            pair, KnownFindings(op, own.known(), record, rules), ulps=spec.ulps, explaining=Explaining.IN_HASTE
        )

    def finish() -> None:
        hits = {own: loop.tally.hits for own, loop in zip(recorders, loops.values(), strict=True)}
        recorder.finish_diff(
            screen.tally, screen.support.since(before), time.monotonic() - started, seen_by(scout), hits
        )

    try:
        enough = _has_had_enough(shard, screen.tally, should_stop)
        corpus = [] if cases or shard.is_repeatable else recorder.corpus(builds.reference.ready())
        diff(screen, loops, shard.seed, shard.cases, should_stop, enough, Focus(spec.only), corpus)
        screen.tally.has_no_case = not (screen.tally.cases or should_stop())
    except Interrupted:
        finish()
        raise
    finish()
    return _done(screen.tally.cases, *recorders)


def _record_effect(
    builds: Builds, effect: Effect, op: Operator, recorder: EffectRecorder, dismissed: set[str], finding: Finding
) -> Finding:
    """One that is dismissed is not stored. The shard still knows it, so that its further cases cost little."""
    if finding.signature not in recorder.signatures:
        if finding.signature in dismissed or not is_the_changes_doing(builds, effect, op, finding):
            dismissed.add(finding.signature)
            return finding
        pair = builds.by_effect[effect]
        twins = (each for each in recorder.unexamined() if same_bug(each, finding) and can_replay(pair, op, each.case))
        recorder.signatures |= {each.signature for each in twins if shows([pair], op, each)}
        if effect == "fixed":
            recorder.on_the_head[finding.signature] = replay(builds.of_head, finding, recorder.unexamined())
    return recorder.record(finding)


def _check(
    shard: Shard, spec: Check, pair: Pair, database: Database, should_stop: Callable[[], bool], is_local: bool
) -> ShardDone:
    recorder, loops = ChunkRecorder(database, shard, pair.builds), {}
    task, rules = recorder.assignment(), recorder.rules()

    def known_of(op: Operator) -> KnownFindings:
        known = recorder.known(op.name) if op.name in task.ops_with_findings else []
        return KnownFindings(op, known, recorder.record, rules)

    def loop_for(op: Operator) -> Loop:
        loop = loops[op.name] = Loop(pair, known_of(op), ulps=spec.ulps)
        loop.known_of = known_of
        return loop

    lines = check_lines(task.lines, spec.max_elements, spec.seed, loop_for, should_stop, reads_files=is_local)
    recorder.finish_chunk(lines, {op: (loop.tally, loop.support) for op, loop in loops.items()})
    return _done(len(lines), recorder)


def _done(cases: int, *recorders: ShardRecorder) -> ShardDone:
    return ShardDone(cases, tuple(f"#{row.id} {row.kind} {row.title}" for each in recorders for row in each.created))


def _recheck(pair: Pair, recorder: ShardRecorder, tally: Tally, should_stop: Callable[[], bool]) -> None:
    others = recorder.known()
    for row in recorder.due_for_recheck():
        if should_stop():
            return
        # A closed finding replays only its minimal case. If it is back in another, the fuzzing finds that.
        # One that waits for its explanation gets it in the campaign's share of time for that.
        replayed = recheck(pair, evidence.load(row), others, in_full=row.status in OPEN, explains=row.explained)
        recorder.record_replay(row.id, replayed)
        tally.rechecked += 1


def tune_garbage_collector() -> None:
    """For a process that does nothing but run shards. A batch holds thousands of objects, and makes few cycles."""
    gc.freeze()
    gc.set_threshold(50_000)
