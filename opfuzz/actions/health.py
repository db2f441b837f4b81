"""The checks of `opfuzz doctor`."""

import socket
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from fuzzer.targets.registry import libraries_under_test
from fuzzer.targets.target import Target
from storage.campaigns.heartbeats import alive
from storage.campaigns.status import campaign_statuses, latest_campaigns
from storage.database import Database
from strategies.errors import InputError, OpfuzzError
from strategies.text import counted, without_passwords
from workers.service.interpreters import Interpreters

RECENT_CAMPAIGNS = 100


class Check(Struct, frozen=True):
    check: str
    ok: bool
    detail: str
    required: bool = True  # a machine need not have a GPU, nor a service a beat


def check_database(url: str) -> Iterator[Check]:
    with Database(url, read_only=True) as database:
        yield Check(
            "database",
            True,
            f"{database.name}, " + (f"schema {database.schema}" if database.exists else "not created yet"),
        )


def check_broker(url: str) -> Iterator[Check]:
    from workers.service.broker import Broker

    with Broker(url) as broker:
        broker.check()
        yield Check("broker", True, broker.name)


def check_a_webhook(url: str | None) -> Iterator[Check]:
    from workers.digests.webhook import check_webhook, post_a_test

    if url is None:
        raise InputError("give its URL with --webhook.")
    receiver, trouble = post_a_test(check_webhook(url))
    yield Check("webhook", trouble is None, trouble or f"{receiver} took a test message")


def check_processes(url: str, role: str, *, here: bool, required: bool) -> Iterator[Check]:
    """`role` is worker or beat. With `here`, only those on this host count."""
    check = "workers" if role == "worker" else role
    with Database(url, read_only=True) as database, database.reading() as session:
        living = [
            each for each in alive(session) if each.role == role and (not here or each.host == socket.gethostname())
        ]
        if not living:
            yield Check(check, False, f"none is running{' here' if here else ''}: start `opfuzz {role}`", required)
        for (name, host, queues), slots in Counter((e.name, e.host, ", ".join(e.queues)) for e in living).items():
            yield Check(check, True, f"{name}, {counted(slots, 'slot')} on {queues}" if queues else f"{name} on {host}")
        if role == "worker" and not here:
            for status in campaign_statuses(session, latest_campaigns(session, RECENT_CAMPAIGNS, running=True)):
                for warning in status.warnings:
                    yield Check(check, False, f"campaign {status.campaign}: {warning}")


def check_targets(interpreters: Interpreters, given: list[Target]) -> Iterator[Check]:
    """Those given, or else what a worker on this machine could be asked for."""
    for target in given:
        yield _try_target(target, required=True)
    if given:
        return
    for framework in libraries_under_test():
        yield _try_target(interpreters.resolve(Target(framework, "cpu")), required=True)
    for framework in libraries_under_test():
        on_gpu = Target(framework, "cuda")
        yield _try_target(interpreters.resolve(on_gpu), required=on_gpu.place in interpreters.paths)
    for label in interpreters.labels:  # a label does not say which framework it is for
        tried = [
            _try_target(interpreters.resolve(Target(each, "cpu", label)), required=True)
            for each in libraries_under_test()
        ]
        yield from [check for check in tried if check.ok] or tried


def _try_target(target: Target, *, required: bool) -> Check:
    from fuzzer.execution.selftest import examine

    try:
        build, devices = examine(target)
    except OpfuzzError as error:
        return Check("targets", False, str(error), required)
    noun = "GPU" if target.device_kind == "cuda" else "device"
    return Check(
        "targets", True, f"{target} is {build}" + ("" if target.on_cpu else f", with {counted(devices, noun)}")
    )


def guarded(name: str, checks: Iterator[Check]) -> Iterator[Check]:
    """One that fails does not keep the others from running."""
    try:
        yield from checks
    except OpfuzzError as error:
        yield Check(name, False, without_passwords(str(error)))
