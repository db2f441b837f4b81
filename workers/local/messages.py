"""What a local campaign and its jobs say to each other, one line of JSON at a time."""

from msgspec import Struct

from fuzzer.targets.settings import Settings
from fuzzer.targets.target import Target
from storage.campaigns.shards import Shard
from storage.tables.spec import Spec
from workers.shard import ShardDone


class Setup(Struct, frozen=True, tag=True):
    database: str
    spec: Spec
    pairs: tuple[tuple[Target, ...], ...]  # see `Plan.targets_of`
    folder: str  # for its temporary files. Both processes remove it, since either may be killed.
    core: int | None = None  # to stay on, with its sandboxes


class Order(Struct, frozen=True):
    shard: Shard
    seconds_left: float | None


class Ready(Struct, frozen=True, tag=True):
    """Each for all pairs, and for their two sides."""

    builds: tuple[tuple[str, ...], ...]
    settings: tuple[tuple[Settings, ...], ...]  # with the flags of the shell
    warnings: tuple[str, ...]


class Failed(Struct, frozen=True, tag=True):
    """The job's last words."""

    cause: str
    is_bad_input: bool = False


Report = Ready | ShardDone | Failed
