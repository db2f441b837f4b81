"""Runs opfuzz and its exported scripts as a user does: in a process of their own."""

import json
import subprocess
import sys

OPFUZZ = [sys.executable, "-P", "-m", "opfuzz"]


def opfuzz(*args, **options):
    return subprocess.run([*OPFUZZ, *map(str, args)], capture_output=True, text=True, timeout=300, **options)


def opfuzz_json(*args, **options):
    done = opfuzz(*args, "--json", **options)
    assert (done.returncode, "Warning" in done.stderr) == (0, False), done.stderr
    return json.loads(done.stdout)


def run_script(path, python=sys.executable):
    return subprocess.run([python, str(path)], capture_output=True, text=True, timeout=120, cwd="/")
