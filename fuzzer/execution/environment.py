"""The environment variables under which a target runs. Exports set the same ones."""

import os
from collections.abc import Mapping

from fuzzer.targets.settings import flags_among, flags_of_the_shell
from fuzzer.targets.target import Target

QUIET = {"GLOG_minloglevel": "2"}
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# A thread that spins while it waits would use up the cap on CPU time, and the cores of other jobs.
# MKL would otherwise take no more threads than there are cores.
THREAD_POOL = {"OMP_WAIT_POLICY": "PASSIVE", "KMP_BLOCKTIME": "0", "MKL_DYNAMIC": "FALSE"}
# Full precision, and deterministic kernels where the libraries have them.
CUDA = {
    "NVIDIA_TF32_OVERRIDE": "0",
    "CUBLAS_WORKSPACE_CONFIG": ":4096:8",
    "FLAGS_cudnn_deterministic": "1",
    "FLAGS_embedding_deterministic": "1",
}
# glibc checks each block as it is freed, so a write past its end kills the case that made it, not a later one.
HEAP_CHECKS = {"LD_PRELOAD": "libc_malloc_debug.so.0", "MALLOC_CHECK_": "3"}
SECRETS = ("OPFUZZ_", "PGPASS")  # how the variables start that hold opfuzz's passwords


def variables_for(target: Target) -> dict[str, str]:
    """Those that put its settings into effect. Autocast is in the source of each call instead."""
    threads = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS"), str(target.threads)) if target.threads > 1 else {}
    return flags_among(target.settings) | threads


def target_environment(target: Target) -> dict[str, str]:
    """All that opfuzz sets for it."""
    return _usual(target) | variables_for(target)


def sandbox_environment(target: Target, shell_flags: Mapping[str, str], *, check_heap: bool) -> dict[str, str]:
    """This process's own, in which `shell_flags` are the only flags that could be settings."""
    flags = flags_of_the_shell(os.environ)
    inherited = {name: value for name, value in os.environ.items() if not (name.startswith(SECRETS) or name in flags)}
    environment = inherited | _usual(target) | dict(shell_flags) | variables_for(target)
    if check_heap:
        environment |= HEAP_CHECKS | {
            "LD_PRELOAD": f"{inherited.get('LD_PRELOAD', '')} {HEAP_CHECKS['LD_PRELOAD']}".strip()
        }
    return environment


def _usual(target: Target) -> dict[str, str]:
    pool, cuda = THREAD_POOL if target.threads > 1 else {}, CUDA if target.device_kind == "cuda" else {}
    return ONE_THREAD | QUIET | pool | cuda | dict(target.backend.process.environment)
