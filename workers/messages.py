"""What a campaign and its jobs say to each other, one line of JSON at a time."""

from msgspec import Struct

from fuzzer.targets import Target


class Setup(Struct, frozen=True, tag=True):
    database: str
    subject: Target
    reference: Target


class Shard(Struct, frozen=True, tag=True):
    campaign: int
    number: int
    operators: tuple[str, ...]
    seed: int
    cases: int  # for each operator


class Ready(Struct, frozen=True, tag=True):
    builds: tuple[str, ...]


class ShardDone(Struct, frozen=True, tag=True):
    cases: int
    created: tuple[str, ...]  # a line for each new finding


class Failed(Struct, frozen=True, tag=True):
    """The job's last words."""

    cause: str


Report = Ready | ShardDone | Failed
