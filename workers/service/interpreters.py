"""Which program serves a target is each worker's own setting. A campaign can only ask for one by its label."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from fuzzer.execution.interpreters import LABEL, parse_interpreters, serving
from fuzzer.targets.registry import libraries_under_test
from fuzzer.targets.target import Target, parse_device_kind, parse_place
from storage.campaigns.lifecycle import Plan
from strategies.errors import InputError, UnavailableError

GPU_QUEUE = "gpu"  # each other kind of device has the queue of its own name
MAX_LABELS = 12  # a worker listens on a queue for each two of them


def parse_remote_target(text: str) -> Target:
    """A target for the workers. Its `python` is a label, such as the one in `paddle:cpu@nightly`."""
    place, at, label = text.strip().partition("@")
    target, label = parse_place(place), label.lower()
    if target.device != target.device_kind:
        raise InputError(f"target {text[:100]!r} names a device, but each worker picks its own. Write {target.place}.")
    if at and (not LABEL.fullmatch(label) or label in libraries_under_test()):
        raise InputError(
            f"target {text[:100]!r}: a campaign cannot name a program. Start the workers with "
            f"--python LABEL=PATH, and write {target.place}@LABEL."
        )
    return replace(target, python=label or None)


def plan_queues(plan: Plan) -> list[str]:
    return [queue_for(*plan.targets_of(number)) for number in range(len(plan.pairs))]


def queue_for(*targets: Target) -> str:
    """The device's queue, and after a dot the labels that a worker needs, so that no other worker gets the shard."""
    labels = {target.python for target in targets if target.python}
    if len(labels) > 2:
        raise InputError("the base, the head and the reference of a diff can have two different labels at most.")
    kinds = sorted({target.device_kind for target in targets if not target.on_cpu})
    if len(kinds) > 1:
        raise InputError(f"a worker serves one kind of device, and this pair needs {' and '.join(kinds)}.")
    return _queue(queue_of(kinds[0] if kinds else "cpu"), labels)


def queue_of(device_kind: str) -> str:
    return GPU_QUEUE if device_kind == "cuda" else device_kind


def device_kind_of(queue: str) -> str:
    return "cuda" if queue.strip().lower() == GPU_QUEUE else parse_device_kind(queue)


def _queue(base: str, labels: Iterable[str]) -> str:
    return f"{base}.{'+'.join(sorted(set(labels)))}".rstrip(".")


@dataclass(frozen=True)
class Interpreters:
    paths: dict[str, str]

    @classmethod
    def parse(cls, settings: Iterable[str]) -> "Interpreters":
        interpreters = cls(parse_interpreters(settings))
        if len(interpreters.labels) > MAX_LABELS:
            raise InputError(f"a worker takes at most {MAX_LABELS} labelled interpreters.")
        return interpreters

    @property
    def labels(self) -> list[str]:
        return [name for name in self.paths if ":" not in name and name not in libraries_under_test()]

    def queues(self, base: str) -> list[str]:
        return [_queue(base, labels) for count in range(3) for labels in itertools.combinations(self.labels, count)]

    def resolve(self, remote: Target, device: int = 0) -> Target:
        if remote.python and remote.python not in self.labels:
            raise UnavailableError(f"this worker has no interpreter labelled {remote.python!r}.")
        python = self.paths[remote.python] if remote.python else serving(remote, self.paths)
        return replace(remote.on_device(device), python=python)
