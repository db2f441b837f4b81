"""The table of PyTorch's APIs in words, and as the tasks of a fix drive."""

from opfuzz.formats.markdown_tables import cell, table
from storage.reports.compat import ApiRow, CompatTable, Verdict
from strategies.text import counted

HEADINGS = ("API", "state", "what to do", "example")
RESULTS = {"yes": "agree", "partly": "some differ", "no": "differ", "broke": "broke"}


def in_words(spellings: dict[str, Verdict]) -> str:
    return ", ".join(
        name + (f" ({each.answer})" if each.answer in ("partly", "broke") else "") for name, each in spellings.items()
    )


def taken(row: ApiRow) -> str:
    return ", ".join(name for name in row.spellings if name not in row.lacking)


def results(row: ApiRow) -> str:
    return RESULTS[row.agrees.answer] if row.agrees else ""


def summary(compat: CompatTable) -> str:
    totals = ", ".join(f"{count:,} {state}" for state, count in compat.totals.items())
    return f"{counted(len(compat.rows), 'API')} of PyTorch on {compat.build}: {totals}."


def compat_tasks(compat: CompatTable) -> bytes:
    """One table for each module. A task is named by its API, so it keeps its place."""
    modules: dict[str, list[tuple[str, ...]]] = {}
    for row in compat.rows:
        if work := _work(row):
            example = next(filter(None, (each.example for each in work.values())), "")
            task = cell(row.api), row.state, "<br>".join(work), cell(example) if example else ""
            modules.setdefault(row.api.rpartition(".")[0], []).append(task)
    lines = [f"# {counted(sum(map(len, modules.values())), 'task')} on {cell(compat.build)}"]
    for module, rows in modules.items():
        lines += ["", f"## {cell(module)}", "", *table(HEADINGS, rows)]
    return ("\n".join(lines) + "\n").encode()


def _work(row: ApiRow) -> dict[str, Verdict]:
    work = {"Add it.": row.present} if row.present.answer != "yes" else {}
    if row.agrees and row.agrees.answer != "yes":
        work[f"Make its results agree: see {cell(f'opfuzz findings --op {row.op}')}."] = row.agrees
    return work | {f"Take {cell(name)}.": each for name, each in row.lacking.items()}
