"""A campaign's progress on stderr: a live bar in a terminal, and a line now and then in a log."""

from typing import Self

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from storage.campaigns.lifecycle import Plan
from storage.tables.spec import Check, Diff, Trace
from strategies.text import counted, printable
from workers.local.campaign import Progress

LOG_SECONDS = 10
LATEST_FINDINGS = 5


class ProgressDisplay:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=False)
        self._live = Live(console=self._console, transient=True, auto_refresh=False, redirect_stdout=False)
        self._announced, self._warned, self._logged = False, 0, 0
        self._named_one = False

    def __enter__(self) -> Self:
        *others, last = dict.fromkeys(str(target) for pair in self._plan.pairs for target in pair)
        self._print(f"Loading {', '.join(others) or last} and {last} ...")
        if self._console.is_terminal:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def update(self, progress: Progress) -> None:
        spec = self._plan.spec
        if not progress.builds:
            return
        if not self._announced:
            self._announced = True
            self._print(self._announcement(progress))
        for warning in progress.warnings[self._warned :]:
            self._print(f"Warning: {warning}")
        self._warned = len(progress.warnings)

        rate = progress.cases / max(progress.seconds, 1)
        found = counted(len(progress.created), "new finding")
        ran = counted(progress.cases, "line" if isinstance(spec, Check) else "case")
        line = f"{progress.seconds:.0f} s, {ran}, {rate:,.0f} a second, {found}"
        if self._console.is_terminal:
            done = max(progress.seconds / (spec.time or float("inf")), progress.cases / (spec.cases or float("inf")))
            latest = (
                Text(printable(each), "dim", no_wrap=True, overflow="ellipsis")
                for each in progress.created[-LATEST_FINDINGS:]
            )
            self._live.update(Group(*latest, Text(line), ProgressBar(1, done, width=60)), refresh=True)
        elif progress.created and not self._named_one:  # a log shows at once that it works
            self._named_one = True
            self._print(f"{progress.seconds:.0f} s, first finding: {progress.created[0]}")
        elif progress.seconds // LOG_SECONDS > self._logged:
            self._logged += 1
            self._print(line)

    def _announcement(self, progress: Progress) -> str:
        builds = "; ".join(map(" against ".join, progress.builds))
        what = f"{counted(len(self._plan.operators), 'operator')}, seed {self._plan.spec.seed}"
        match self._plan.spec:
            case Diff():
                [(head, base)] = progress.builds
                return f"Comparing the head, {head}, with the base, {base}: {what}."
            case Trace():
                return f"Checking {builds}. Ctrl-C stops it."
            case Check():
                return f"Checking {builds}. Ctrl-C stops it, and --resume {progress.campaign} goes on."
            case _:
                return f"Fuzzing {builds}: {what}. Ctrl-C stops it."

    def _print(self, line: str) -> None:
        self._console.print(printable(line), soft_wrap=True)
