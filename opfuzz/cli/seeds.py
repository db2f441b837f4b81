"""The option --from."""

import dataclasses
from typing import TYPE_CHECKING

from opfuzz.cli.output import say
from storage.tables.spec import Big, Diff
from strategies.errors import InputError
from strategies.text import counted

if TYPE_CHECKING:
    from storage.campaigns.lifecycle import Plan


def seeded(plan: "Plan", files: list[str] | None) -> "Plan":
    """The plan for those of its operators that the files have calls of."""
    if not files:
        return plan
    if isinstance(plan.spec, Diff):
        raise InputError("a diff draws its own cases, so --from does not go with a base.")
    if isinstance(plan.spec, Big):
        raise InputError("--from shrinks its calls, so it does not go with --big.")
    from opfuzz.inputs.call_files import seed_chunks

    chunks, unusable = seed_chunks(files, plan.operators)
    left_out = f" Left out: {counted(unusable, 'line')}; `opfuzz check` says why." if unusable else ""
    say(f"{counted(sum(chunk.calls for chunk in chunks), 'seed')}.{left_out}", err=True)
    return dataclasses.replace(plan, operators=[chunk.op for chunk in chunks if chunk.op], chunks=chunks)
