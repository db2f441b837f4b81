"""Real mounts that are full or read-only. Only the command that is given one sees it."""

import shlex
import subprocess

import pytest

from tests.commands import OPFUZZ

ALONE = ("unshare", "--map-root-user", "--mount")


def read_only(folder):
    return "mount --bind {0} {0} && mount -o remount,bind,ro {0}".format(shlex.quote(str(folder)))


def with_room_for(kilobytes, folder):
    return f"mount -t tmpfs -o size={kilobytes}k tmpfs {shlex.quote(str(folder))}"


def full(folder):
    return f"{with_room_for(4, folder)} && head -c 4096 /dev/zero > {shlex.quote(str(folder))}/filling"


def opfuzz_on(mount, *args, **options):
    if subprocess.run([*ALONE, "sh", "-c", mount], capture_output=True).returncode:
        pytest.skip("this machine lets no process mount a folder for itself")
    command = [*ALONE, "sh", "-c", f'{mount} && exec "$@"', "sh", *OPFUZZ, *map(str, args)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
