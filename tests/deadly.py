"""Imported by a worker, this adds an operator that kills the whole worker from inside the sandbox."""

import os

from strategies.catalogue import OPERATORS
from tests.cases import planted

OPERATORS["deadly"] = planted(f"[os.kill({os.getpid()}, 9), time.sleep(1)]", name="deadly")
