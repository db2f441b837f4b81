"""A baseline: calls both frameworks on recorded cases, in a capped process, and judges nothing.

Only the calls are timed. Importing and
reading the cases are not. A batch in which the process dies is left out, and a new process goes on after it.
"""

import base64
import contextlib
import importlib
import json
import os
import resource
import signal
import sys
import time
import warnings
from functools import cache
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any

MOST_SECONDS_PER_BATCH = 60  # a damaged heap can block its process


def run(calls: list[tuple[Any, ...]]) -> None:
    for adapter, code, scope, differentiate, backward in calls:
        with contextlib.suppress(Exception):
            exec(code, scope)
            results = list(scope["out"]) if isinstance(scope["out"], tuple | list) else [scope["out"]]
            if differentiate:
                results += adapter.gradients(results, [scope[name] for name in differentiate], *backward) or []
            for result in results:
                adapter.fetch(result)
        scope.clear()


def main(cases: str, *folders: str) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (3600, 3600))
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", GLOG_minloglevel="2")
    warnings.simplefilter("ignore")
    sys.path[:0] = folders
    adapters = [importlib.import_module(f"{name}_adapter") for name in ("paddle", "torch")]
    np, compiled = adapters[0].np, cache(lambda source: compile(source, "<case>", "exec"))

    def prepare(adapter: Any, rendering: list[Any]) -> tuple[Any, ...]:
        data, setup, call, differentiate, backward, *_ = rendering
        scope = dict(vars(adapter))
        for name, (dtype, shape, values) in data.items():
            carrier = "float32" if dtype.startswith(("bfloat", "float8")) else dtype
            scope[f"{name}_data"] = np.ndarray(shape, carrier, base64.b64decode(values)).copy()
        source = "\n".join([*setup, call])
        return adapter, compiled(source), scope, differentiate, backward

    def run_batches() -> None:
        with Path(cases).open() as lines:
            for batch in map(json.loads, islice(lines, begun.value, None)):
                begun.value += 1
                signal.alarm(MOST_SECONDS_PER_BATCH)
                calls = [prepare(*side) for renderings in batch for side in zip(adapters, renderings, strict=True)]
                start = time.process_time()
                run(calls)
                cpu.value += time.process_time() - start
                count.value += len(batch)
        has_ended.value = True

    context = get_context("fork")
    begun, count, cpu, has_ended = map(context.RawValue, "qqdb")
    while not has_ended.value:
        before = begun.value
        (child := context.Process(target=run_batches)).start()
        child.join()
        if begun.value == before and not has_ended.value:
            sys.exit(f"{cases} cannot be read")
    print(json.dumps({"cases": count.value, "cpu": cpu.value}))


if __name__ == "__main__":
    main(*sys.argv[1:])
