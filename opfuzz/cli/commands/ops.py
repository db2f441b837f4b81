from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from fuzzer.targets.target import parse_place
from opfuzz.cli import options
from opfuzz.cli.alignment import list_alignment
from opfuzz.cli.compat import list_compat
from opfuzz.cli.kernels import list_kernels
from opfuzz.cli.output import print_json, say, suggest
from opfuzz.inputs.parsing import database_url, parse_id
from strategies.errors import InputError
from strategies.text import counted

if TYPE_CHECKING:
    from storage.reports.coverage import Coverage, Kernels
    from strategies.model.operator import Operator

MARKS = {"supported": "+", "unsupported": "-", "untried": "."}
EXPLAINED = 20  # in a longer table, only an operator that compared nothing has its reasons


def ops(
    op: options.Op = None,
    family: options.Family = None,
    coverage: Annotated[bool, Option("--coverage", help="What was compared, and each side's dtypes.")] = False,
    ulps: Annotated[
        bool, Option("--ulps", help="How near the results are, bit for bit, after a run with --ulps.")
    ] = False,
    compat: Annotated[
        bool, Option("--compat", help="PyTorch's APIs on Paddle, after a run with --subject paddle-compat:cpu.")
    ] = False,
    tasks: Annotated[bool, Option("--tasks", help="With --compat: what is lacking, as Markdown tables.")] = False,
    campaign: Annotated[
        str | None, Option(metavar="C", help="With --coverage or --ulps: only this campaign. With --compat: its build.")
    ] = None,
    missing: Annotated[bool, Option("--missing", help="Paddle's tensor APIs that the catalogue lacks.")] = False,
    kernels: Annotated[bool, Option("--kernels", help="Paddle's kernels, and which of them cases reach.")] = False,
    subject: Annotated[str | None, Option(metavar="T", help="With --missing or --kernels: another Paddle.")] = None,
    db: options.Db = None,
    json: options.Json = False,
) -> None:
    """List the catalogue, and what all campaigns have tried of it."""
    from strategies.catalogue import select, with_namesakes_in_pytorch

    if subject is not None and not (missing or kernels) and parse_place(subject.partition("@")[0]).backend.runs_torch:
        compat, subject = True, None
    if (compat and (coverage or missing or ulps or kernels)) or (tasks and (json or not compat)):
        raise InputError("--compat is a table of its own. --tasks goes with it, in place of --json.")
    if missing and (coverage or op or family):
        raise InputError("--missing is about the whole catalogue, and takes neither --coverage nor --op or --family.")
    if ulps and (coverage or missing):
        raise InputError("--ulps is a table of its own, and takes neither --coverage nor --missing.")
    if kernels and (coverage or missing or ulps):
        raise InputError("--kernels is a table of its own, and takes neither --coverage nor --missing or --ulps.")
    if (campaign is not None and not (coverage or ulps or compat)) or (
        subject is not None and not (missing or kernels)
    ):
        raise InputError(
            "--campaign goes with --coverage, --ulps or --compat, and --subject with --missing or --kernels."
        )
    operators, number = select(op, family), None if campaign is None else parse_id(campaign, "campaign")
    names = [each.name for each in operators] if op or family else None
    if missing:
        _list_missing(operators, subject, json)
    elif kernels:
        list_kernels(operators, subject, json)
    elif coverage:
        _list_coverage(operators, number, db, json)
    elif compat:
        names = names and [each.name for each in with_namesakes_in_pytorch(operators)]
        list_compat(names, number, db, json=json, tasks=tasks)
    elif ulps:
        list_alignment(names, number, db, json)
    else:
        _list_catalogue(operators, db, json)


def _declared(op: "Operator") -> dict[str, Any]:
    return {"name": op.name, "family": op.family, "apis": op.apis, "forms": op.forms}


def _list_catalogue(operators: Sequence["Operator"], db: str | None, json: bool) -> None:
    from msgspec.structs import asdict

    from storage.database import Database
    from storage.findings.queries import OperatorCounts, operator_counts

    with Database(database_url(db), read_only=True) as database:
        counts = database.read(operator_counts)
    rows = [(op, counts.get(op.name, OperatorCounts())) for op in operators]
    if json:
        print_json([_declared(op) | asdict(tried) for op, tried in rows])
        return
    width = max(len(name) for name in ("operator", *(op.name for op in operators)))
    say(f"{'operator':{width}} {'family':13} {'cases':>11} {'compared':>11} {'findings':>8}  forms", bold=True)
    for op, tried in rows:
        figures = f"{tried.cases:>11,} {tried.compared:>11,} {tried.findings:>8}"
        say(f"{op.name:{width}} {op.family:13} {figures}  {', '.join(op.forms)}")
    say()
    say(f"{counted(len(rows), 'operator')}, {counted(sum(len(op.apis) for op in operators), 'public name')}.")


def _list_coverage(operators: Sequence["Operator"], campaign: int | None, db: str | None, json: bool) -> None:
    from storage.database import Database
    from storage.reports.coverage import Coverage, load_coverage

    with Database(database_url(db), read_only=True) as database:
        pairs = database.read(load_coverage, campaign)
    if json:
        print_json([_coverage_json(op, pair) for pair in pairs or [Coverage("", "", {})] for op in operators])
    elif not pairs:
        say(f"Nothing has run yet. Next:  {suggest('run', db)}")
    else:
        for pair in pairs:
            _print_coverage(operators, pair)


def _coverage_json(op: "Operator", pair: "Coverage") -> dict[str, Any]:
    from storage.reports.coverage import COUNTS, Tried

    tried = pair.operators.get(op.name, Tried())
    return {
        **_declared(op),
        **{"subject": pair.subject or None, "reference": pair.reference or None},
        **{name: tried.counts[name] for name in COUNTS},
        "compared_share": tried.compared_share,
        "absent": tried.subject.absent,
        "support": {"subject": tried.subject.by_dtype(), "reference": tried.reference.by_dtype()},
        "not_compared": tried.reasons,
    }


def _print_coverage(operators: Sequence["Operator"], pair: "Coverage") -> None:
    from storage.reports.coverage import Tried
    from strategies.model.dtypes import DTYPES

    def marks(kernels: "Kernels") -> str:
        return "absent" if kernels.absent else " ".join(MARKS[answer] for answer in kernels.by_dtype().values())

    width, table = max(len(name) for name in ("operator", *(op.name for op in operators))), 2 * len(DTYPES) + 1
    say(
        f"{'operator':{width}} {'cases':>11} {'valid':>11} {'compared':>8}  {pair.subject:{table}} {pair.reference}",
        bold=True,
    )
    for op in operators:
        tried = pair.operators.get(op.name, Tried())
        share = "-" if tried.compared_share is None else f"{tried.compared_share:.0%}"
        figures = f"{tried.counts['cases']:>11,} {tried.counts['valid']:>11,} {share:>8}"
        say(f"{op.name:{width}} {figures}  {marks(tried.subject):{table}} {marks(tried.reference)}")
        if len(operators) <= EXPLAINED or not tried.counts["compared"]:
            for each in tried.reasons:
                say(f"{'':{width}} {each.cases:>11,}  {each.reason}{': ' if each.example else ''}{each.example}")
    say()
    say("Valid: not broken on purpose, and both sides have the dtypes. Compared: the share on which both returned.")
    say(f"Under an operator: why cases were not compared. To see that for any, pick up to {EXPLAINED} with --op.")
    say(f"Marks: + has a kernel, - has none, . not tried. In order: {', '.join(DTYPES)}.")


def _list_missing(operators: Sequence["Operator"], subject: str | None, json: bool) -> None:
    from fuzzer.execution.inventory import take_inventory
    from fuzzer.targets.target import DEFAULT_SUBJECT, parse_target

    inventory = take_inventory(parse_target(DEFAULT_SUBJECT if subject is None else subject))
    names = inventory.missing_from(operators)
    if json:
        print_json(names)
        return
    for name in names:
        say(name)
    say(
        f"The catalogue lacks {len(names)} of Paddle {inventory.version}'s {len(inventory.tensor_apis):,} tensor APIs.",
        err=True,
    )
