"""Who gets a finding that nobody has assigned by hand. As in CODEOWNERS, the last pattern that matches decides."""

from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from pathspec import GitIgnoreSpec
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from storage.tables.findings import FindingRow, OwnerRow
from storage.tables.locks import lock

SOURCES = (".py", ".h", ".cc", ".cpp", ".cu", ".kps")


class Owner(NamedTuple):
    pattern: str
    assignee: str | None


def owners(session: Session) -> list[Owner]:
    return [Owner(*row) for row in session.execute(select(OwnerRow.pattern, OwnerRow.assignee).order_by("number"))]


def replace_owners(session: Session, given: Sequence[Owner]) -> int:
    """Gives the number of findings whose assignee has changed."""
    lock(session, "decisions", "")  # one may be assigning a finding by hand
    session.execute(delete(OwnerRow))
    session.add_all(OwnerRow(number=number, **owner._asdict()) for number, owner in enumerate(given))
    changed = [
        {"id": row.id, "assignee": owner and owner.assignee}
        for row, owner in _with_their_owners(session, given)
        if row.assignee != (owner and owner.assignee)
    ]
    if changed:
        session.execute(update(FindingRow), changed)
    return len(changed)


def owned_counts(session: Session) -> list[tuple[Owner, int]]:
    given = owners(session)
    chosen = [owner for _, owner in _with_their_owners(session, given)]
    return [(owner, sum(each is owner for each in chosen)) for owner in given]


def assign_by_default(session: Session, row: FindingRow) -> None:
    if not row.assigned_by_hand:
        row.assignee = default_assignee(owners(session), row)


def default_assignee(given: Sequence[Owner], row: FindingRow) -> str | None:
    owner = _owner_of(given, row.op, row.family, _files(row.source))
    return owner.assignee if owner else None


@lru_cache(maxsize=1 << 12)
def path_matcher(pattern: str) -> Callable[[str], bool]:
    """Raises ValueError for what is no pattern."""
    matches = GitIgnoreSpec.from_lines([pattern]).match_file
    if "/" not in pattern and not pattern.endswith(SOURCES):  # it is about names, as `linalg.*` is
        return lambda _: False
    if pattern.endswith("/*"):  # unlike Git, GitHub leaves out the folders below
        return lambda file: matches(file) and not matches(str(PurePosixPath(file).parent))
    return matches


def _with_their_owners(session: Session, given: Sequence[Owner]) -> list[tuple[Any, Owner | None]]:
    row = FindingRow
    rows = session.execute(
        select(row.id, row.assignee, row.op, row.family, row.source).filter_by(assigned_by_hand=False)
    )
    owner_of = lru_cache(None)(lambda *about: _owner_of(given, *about))
    return [(each, owner_of(each.op, each.family, _files(each.source))) for each in rows]


def _files(source: list[dict[str, Any]]) -> tuple[str, ...]:
    return tuple(each["file"] for each in source if each["file"])


def _owner_of(given: Sequence[Owner], op: str, family: str, files: tuple[str, ...]) -> Owner | None:
    names = [name.lower() for name in (family, op, f"paddle.{op}", op.rpartition(".")[2])]
    names.append(op.lower().replace("nn.functional.", "f."))
    for owner in reversed(given):
        if any(fnmatchcase(name, owner.pattern.lower()) for name in names) or any(
            map(path_matcher(owner.pattern), files)
        ):
            return owner
    return None
