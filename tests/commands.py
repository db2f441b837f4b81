"""Runs opfuzz and its exported scripts as a user does: in a process of their own."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

OPFUZZ = [sys.executable, "-P", "-m", "opfuzz"]


def opfuzz(*args, timeout=300, **options):
    return subprocess.run([*OPFUZZ, *map(str, args)], capture_output=True, text=True, timeout=timeout, **options)


def opfuzz_json(*args, uncompared=(), **options):
    """No warning may be printed, except that no case was compared of one of the `uncompared` operators."""
    done = opfuzz(*args, "--json", **options)
    warnings = set(re.findall(r"Warning(?:: no case of (\S+) was compared)?", done.stderr))
    assert done.returncode == 0, done.stderr
    assert warnings <= set(uncompared), done.stderr
    return json.loads(done.stdout)


def run_script(path, python=sys.executable, **options):
    return subprocess.run([python, str(path)], capture_output=True, text=True, timeout=120, cwd="/", **options)


def run_gtest(path):
    """By the commands in its own heading."""
    heading = Path(path).read_text().partition("with this file as $1:\n")[2].partition("\n\n")[0]
    commands = "ulimit -c 0\n" + "\n".join(line.removeprefix("//") for line in heading.splitlines())
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    with tempfile.TemporaryDirectory() as folder:
        command = ["bash", "-ec", commands, "bash", str(path)]
        return subprocess.run(command, capture_output=True, errors="replace", timeout=300, cwd=folder, env=env)
