"""Users' rules for intended differences. They live in the database, so that every worker follows the same ones."""

from collections.abc import Iterator, Sequence

import msgspec
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from fuzzer.findings.finding import Finding
from fuzzer.findings.intended import Rule, rules
from storage.findings import evidence, life
from storage.findings.queries import operator_counts
from storage.tables.findings import FindingRow, RuleRow
from storage.tables.locks import lock
from strategies.errors import InputError


class RuleUse(msgspec.Struct, frozen=True):
    rule: Rule
    shipped: bool
    findings: list[int]  # that it matches
    tried: bool  # whether any of its operators has run


def users_rules(session: Session) -> list[Rule]:
    stored = session.scalars(select(RuleRow.json).order_by(RuleRow.number))
    try:
        return [msgspec.json.decode(text, type=Rule) for text in stored]
    except msgspec.DecodeError as error:
        raise InputError(f"a rule is damaged in the database: {error}. Load the file of rules again.") from None


def replace_rules(session: Session, given: Sequence[Rule]) -> list[FindingRow]:
    """Applies them, and ours, to the stored findings, and gives those whose status has changed."""
    lock(session, "rules", "")
    session.execute(delete(RuleRow))
    session.add_all(RuleRow(number=n, json=msgspec.json.encode(rule).decode()) for n, rule in enumerate(given))
    changed = []
    for row, finding in _candidates(session, [*given, *rules()]):
        if finding.judged_by(given) != finding:
            finding = evidence.load(evidence.locked_finding(session, row.id))
            evidence.store(session, row, judged := finding.judged_by(given))
            if life.follow_rule(session, row, finding.intended, judged.intended):
                changed.append(row)
    return changed


def rule_uses(session: Session) -> list[RuleUse]:
    every = [(rule, False) for rule in users_rules(session)] + [(rule, True) for rule in rules()]
    tried = {op for op, counts in operator_counts(session).items() if counts.cases}
    by_op: dict[str, list[tuple[int, Finding]]] = {}
    for row, finding in _candidates(session, [rule for rule, _ in every]):
        by_op.setdefault(row.op, []).append((row.id, finding))

    def matched(rule: Rule) -> list[int]:
        found = (each for op in rule.ops for each in by_op.get(op, ()))
        return sorted(number for number, f in found if rule.matches(f.failure, f.facts_by_key, f.subject, f.reference))

    return [RuleUse(rule, shipped, matched(rule), not tried.isdisjoint(rule.ops)) for rule, shipped in every]


def _candidates(session: Session, every: Sequence[Rule]) -> Iterator[tuple[FindingRow, Finding]]:
    named = FindingRow.op.in_({op for rule in every for op in rule.ops})
    for row in session.scalars(select(FindingRow).where(named | (FindingRow.status == "intended"))).all():
        yield row, evidence.load(row)
