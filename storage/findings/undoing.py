"""Takes a decision back, or makes it again. Either adds to the history, and overrules nothing that came later."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from storage.findings import life
from storage.findings.decisions import Decision, chosen_rows, summarized
from storage.findings.groups import regroup
from storage.findings.owners import default_assignee, owners
from storage.tables.findings import ChangeRow, DecisionRow, FindingRow
from storage.tables.locks import lock
from storage.tables.lookup import existing
from strategies.errors import ChangedError, NotFoundError

# The columns of one matter depend on each other, as a report's URL does on the status.
MATTERS = ({"status", "url", "duplicate_of"}, {"assignee", "assigned_by_hand"}, life.OF_GROUPS)


def latest(session: Session, who: str, action: str) -> Decision:
    """Of that person's decisions, the one to undo or to redo."""
    fits = DecisionRow.undone.is_(None) if action == "undo" else DecisionRow.undone.is_not(None)
    own = select(DecisionRow).where(fits, DecisionRow.findings > 0, DecisionRow.who.in_(("", who)))
    if (found := session.scalar(own.order_by(DecisionRow.id.desc()).limit(1))) is None:
        raise NotFoundError(f"there is no decision of yours to {action}.")
    return summarized(found)


def undo(session: Session, number: int, who: str = "") -> Decision:
    decision = _locked(session, number)
    if decision.undone is None:
        decision.undone, decision.key = _reverse(session, decision, who, "undo"), None
    return summarized(decision)


def redo(session: Session, number: int, who: str = "") -> Decision:
    decision = _locked(session, number)
    if decision.undone is not None:
        decision.findings -= decision.undone - _reverse(session, decision, who, "redo")
        decision.undone = None
    return summarized(decision)


def changed_by(decision: int) -> ColumnElement[bool]:
    return FindingRow.id.in_(select(ChangeRow.finding_id).filter_by(decision_id=decision))


def reversible(session: Session, decision: int, action: str) -> dict[int, ChangeRow]:
    """By finding: the decision's last change, unless a later one that still stands is about the same matter."""
    own = select(ChangeRow.finding_id).filter_by(decision_id=decision)
    histories = defaultdict(list)
    for change in session.scalars(select(ChangeRow).where(ChangeRow.finding_id.in_(own)).order_by(ChangeRow.id)):
        histories[change.finding_id].append(change)
    found = {}
    for finding, history in histories.items():
        last = next(each for each in reversed(history) if each.decision_id == decision)
        later = [each for each in history if each.id > last.id and not each.void]
        if action == "redo":  # an earlier decision that is made again comes before this one, as it did
            later = [each for each in later if not (each.action == "redo" and (each.decision_id or 0) < decision)]
        if (last.action == "undo") == (action == "redo") and not _overlap(last, later):
            found[finding] = last
    return found


def _overlap(change: ChangeRow, later: Sequence[ChangeRow]) -> bool:
    def columns(each: ChangeRow) -> set[str]:
        return {*each.fields, *["status"] * (each.old != each.new)}

    return any(matter & columns(change) and matter & columns(each) for matter in MATTERS for each in later)


def _locked(session: Session, number: int) -> DecisionRow:
    lock(session, "decisions", "")
    return existing(session, DecisionRow, number)


def _reverse(session: Session, decision: DecisionRow, who: str, action: str) -> int:
    """Gives the number of findings."""
    rows = {row.id: row for row in chosen_rows(session, changed_by(decision.id))}
    changes, known_owners = reversible(session, decision.id, action), owners(session)
    if decision.findings and not changes:
        raise ChangedError(f"each finding of decision {decision.id} has changed since. Undo the later decision first.")
    first = select(ChangeRow.note).filter_by(decision_id=decision.id).order_by(ChangeRow.id).limit(1)
    note = (session.scalar(first) or "") if action == "redo" else ""
    with session.no_autoflush:
        for finding, change in changes.items():
            row, change.void = rows[finding], True
            wanted = {name: before for name, (before, _) in change.fields.items()}
            if wanted.get("assigned_by_hand") is False:  # the file of owners may have changed meanwhile
                wanted["assignee"] = default_assignee(known_owners, row)
            status = change.old if change.old != change.new else row.status
            origin = {"decision_id": decision.id, "who": who, "action": action, "void": action == "undo"}
            life.set_fields(session, row, status, wanted, note, **origin)
    regroup(session, [rows[finding] for finding, change in changes.items() if change.fields.keys() & life.OF_GROUPS])
    return len(changes)
