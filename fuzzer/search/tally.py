"""What ran. Passing cases are counted, never stored."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from fuzzer.explanation.titles import summary
from fuzzer.oracle.verdict import Failure, Trial
from fuzzer.search.dispositions import not_compared
from fuzzer.search.support import is_meant_valid
from fuzzer.targets.compat.cells import RESULTS, Cell, answers
from fuzzer.targets.compat.single_calls import spelling_of
from strategies.model.operator import Operator

EXAMPLE_CHARACTERS = 200


@dataclass
class Distances:
    """Of results in one dtype, bit for bit against the reference's."""

    results: int = 0
    identical: int = 0
    subject_nearer: int = 0  # to the float64 result
    reference_nearer: int = 0
    worst: float = 0.0  # in ulps


@dataclass
class Tally:
    cases: int = 0
    compared: int = 0  # both sides returned
    valid: int = 0  # cases on which both sides should return
    valid_compared: int = 0
    skipped: int = 0  # drawn but not run: dtypes with no kernel, or one more case of a known crash or hang
    unconfirmed: int = 0  # failures that a new process did not show again
    has_no_case: bool = False  # the search ended by itself, and found nothing that the pair could run
    rechecked: int = 0  # stored findings that were replayed
    uncompared: Counter[str] = field(default_factory=Counter)  # by the key of their disposition
    examples: dict[str, str] = field(default_factory=dict)  # for each of those, the error of its first case
    hits: Counter[str] = field(default_factory=Counter)  # by signature
    # By dtype, and by whether the results are gradients.
    distances: defaultdict[tuple[str, bool], Distances] = field(default_factory=lambda: defaultdict(Distances))
    # By PyTorch's API, and by the column of its table.
    cells: defaultdict[tuple[str, str], Cell] = field(default_factory=lambda: defaultdict(Cell))
    minimizing: float = field(default=0.0, compare=False)  # seconds

    def note(self, trials: Sequence[Trial]) -> None:
        valid = [trial.compared for trial in trials if is_meant_valid(trial)]
        self.cases += len(trials)
        self.compared += sum(trial.compared for trial in trials)
        self.valid += len(valid)
        self.valid_compared += sum(valid)
        for disposed in (not_compared(trial) for trial in trials if not trial.compared):
            self.uncompared[disposed.key] += 1
            self.examples.setdefault(disposed.key, disposed.error[:EXAMPLE_CHARACTERS])

    def note_spellings(self, op: Operator, trials: Sequence[Trial]) -> None:
        for trial in trials:
            if trial.reference.status != "returned" or not (spelled := spelling_of(op, trial.case)):
                continue
            faults = [Failure(trial, each) for each in trial.verdicts if each.side == "subject"]
            for column, is_yes in answers(trial.case, spelled, trial.subject, bool(faults)):
                cell = self.cells[spelled.api, column]
                cell.yes, cell.no = cell.yes + is_yes, cell.no + (not is_yes)
                if not (is_yes or cell.example):
                    what = summary(faults[0]) if column == RESULTS else trial.subject.headline
                    cell.example = f"{spelled.call}: {what}"[:EXAMPLE_CHARACTERS]
