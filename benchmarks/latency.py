"""Wall time of the commands that should answer at once, beside a Python that only imports SQLAlchemy's ORM."""

import os
import subprocess
import sys
import tempfile
import time
from statistics import median

ROUNDS = 9
COMMANDS = ("--help", "findings", "findings --op cumprod", "show 1", "export 1", "ops")


def main() -> None:
    opfuzz = [sys.executable, "-m", "opfuzz"]
    timed = {"import sqlalchemy.orm": [sys.executable, "-c", "import sqlalchemy.orm"]}
    timed |= {f"opfuzz {command}": [*opfuzz, *command.split()] for command in COMMANDS}
    seconds: dict[str, list[float]] = {name: [] for name in timed}
    with tempfile.TemporaryDirectory() as folder:

        def call(command: list[str]) -> None:
            subprocess.run(command, cwd=folder, env=os.environ | {"OPFUZZ_DB": "a.db"}, capture_output=True, check=True)

        call([*opfuzz, "run", "--time", "20s"])
        for _ in range(ROUNDS):
            for name, command in timed.items():
                start = time.perf_counter()
                call(command)
                seconds[name].append(time.perf_counter() - start)
    for name, times in seconds.items():
        print(f"{name:30} median {median(times):.2f} s, slowest {max(times):.2f} s")


if __name__ == "__main__":
    main()
