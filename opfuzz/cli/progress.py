"""Progress on stderr: a live bar in a terminal, and a line now and then in a log."""

import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Self, TypeVar

from opfuzz.cli.output import say
from storage.tables.spec import Check, Diff, Trace
from strategies.text import counted, printable

if TYPE_CHECKING:
    from rich.live import Live

    from storage.campaigns.lifecycle import Plan
    from workers.local.campaign import Progress

QUIET_SECONDS, REDRAW_SECONDS, LOG_SECONDS = 1.2, 0.1, 10  # a command's start and the quiet are 2 s together
LATEST_FINDINGS = 5

T = TypeVar("T")


class Meter:
    """Shows the latest step from a thread of its own, so a long step is not silent either.

    It shows nothing for the first `quiet` seconds, so a quick command prints no progress and never imports Rich.
    """

    def __init__(self, line: str = "", quiet: float = QUIET_SECONDS) -> None:
        self.is_live = sys.stderr.isatty()
        self._step: tuple[str, float | None, Sequence[str]] = line, None, ()
        self._live: Live | None = None
        self._ended, self._writing = threading.Event(), threading.Lock()
        self._thread = threading.Thread(target=self._keep_showing, args=[quiet], daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._thread.join()
        self._clear()

    def show(self, line: str, done: float | None = None, above: Sequence[str] = ()) -> None:
        """`done` runs from 0 to 1. A log gets only the line."""
        self._step = line, done, above

    def count(self, done: int, total: int, noun: str, verb: str) -> None:
        self.show(f"{done:,} of {counted(total, noun)} {verb}", done / max(total, 1))

    def counting(self, items: Iterable[T], total: int, noun: str, verb: str) -> Iterator[T]:
        """Shows "12 of 40 findings read" while the caller works through the items."""
        self.count(0, total, noun, verb)
        for done, item in enumerate(items, 1):
            yield item
            self.count(done, total, noun, verb)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For whatever else is written to the terminal."""
        with self._writing:
            self._clear()
            yield

    def _keep_showing(self, pause: float) -> None:
        while not self._ended.wait(pause):
            pause = REDRAW_SECONDS if self.is_live else LOG_SECONDS
            with self._writing:
                if self.is_live:
                    self._draw(*self._step)
                else:
                    say(self._step[0], err=True)

    def _draw(self, line: str, done: float | None, above: Sequence[str]) -> None:
        from rich.console import Console, Group
        from rich.live import Live
        from rich.progress_bar import ProgressBar
        from rich.text import Text

        if not self._live:
            self._live = Live(console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False)
            self._live.start()
        dimmed = (Text(printable(each), "dim", no_wrap=True, overflow="ellipsis") for each in above)
        bar = ProgressBar(1, done or 0, width=60, pulse=done is None)
        self._live.update(Group(*dimmed, Text(printable(line)), bar), refresh=True)

    def _clear(self) -> None:
        if self._live:
            self._live.stop()
            self._live = None


class ProgressDisplay(ExitStack):
    """Of a campaign."""

    def __init__(self, plan: "Plan") -> None:
        super().__init__()
        self._plan, self._meter = plan, Meter(quiet=0 if sys.stderr.isatty() else LOG_SECONDS)
        self._announced, self._warned, self._named_one = False, 0, False

    def __enter__(self) -> Self:
        *others, last = dict.fromkeys(str(target) for pair in self._plan.pairs for target in pair)
        self._print(f"Loading {', '.join(others) or last} and {last} ...")
        return self

    def update(self, progress: "Progress") -> None:
        spec = self._plan.spec
        if not progress.builds:
            return
        if not self._announced:
            self._announced = True
            self._print(self._announcement(progress))
            self.enter_context(self._meter)
        for warning in progress.warnings[self._warned :]:
            self._print(f"Warning: {warning}")
        self._warned = len(progress.warnings)
        if progress.created and not (self._named_one or self._meter.is_live):  # a log shows at once that it works
            self._named_one = True
            self._print(f"{progress.seconds:.0f} s, first finding: {progress.created[0]}")

        if progress.only_explains:
            line = "The search is over. Explaining its findings, which Ctrl-C skips ..."
            self._meter.show(line, above=progress.created[-LATEST_FINDINGS:])
            return
        rate = progress.cases / max(progress.seconds, 1)
        found = counted(len(progress.created), "new finding")
        ran = counted(progress.cases, "line" if isinstance(spec, Check) else "case")
        line = f"{progress.seconds:.0f} s, {ran}, {rate:,.0f} a second, {found}"
        done = max(progress.seconds / (spec.time or float("inf")), progress.cases / (spec.cases or float("inf")))
        self._meter.show(line, done, progress.created[-LATEST_FINDINGS:])

    def _announcement(self, progress: "Progress") -> str:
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
        with self._meter.paused():
            say(line, err=True)
