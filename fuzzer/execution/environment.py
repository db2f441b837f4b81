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
FULL_PRECISION = {"NVIDIA_TF32_OVERRIDE": "0"}
DETERMINISTIC = {
    "CUBLAS_WORKSPACE_CONFIG": ":4096:8",
    "FLAGS_cudnn_deterministic": "1",
    "FLAGS_embedding_deterministic": "1",
}
# Paddle would wait ten seconds for a refused allocation, several times over, which looks like a hang.
NO_WAITING = {"FLAGS_gpu_allocator_retry_time": "0"}
# A build for a GPU would make it the default, or start its driver in a first backward pass.
NO_DEVICES = dict.fromkeys(("CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"), "")
# glibc checks each block as it is freed, so a write past its end kills the case that made it, not a later one.
HEAP_CHECKS = {"LD_PRELOAD": "libc_malloc_debug.so.0", "MALLOC_CHECK_": "3"}
SECRETS = ("OPFUZZ_", "PGPASS")  # how the variables start that hold opfuzz's passwords


def variables_for(target: Target) -> dict[str, str]:
    """Those that put its settings into effect. Autocast is in the source of each call instead."""
    threads = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS"), str(target.threads)) if target.threads > 1 else {}
    cuda = FULL_PRECISION | (DETERMINISTIC if target.is_deterministic else {}) if target.device_kind == "cuda" else {}
    return cuda | flags_among(target.settings) | threads


def visible_devices(target: Target) -> dict[str, str]:
    return NO_DEVICES if target.on_cpu else {}


def target_environment(target: Target) -> dict[str, str]:
    """All that opfuzz sets for it."""
    return _usual(target) | variables_for(target)


def sandbox_environment(target: Target, shell_flags: Mapping[str, str], *, check_heap: bool) -> dict[str, str]:
    """This process's own, in which `shell_flags` are the only flags that could be settings."""
    flags = flags_of_the_shell(os.environ)
    inherited = {name: value for name, value in os.environ.items() if not (name.startswith(SECRETS) or name in flags)}
    environment = inherited | visible_devices(target) | _usual(target) | dict(shell_flags) | variables_for(target)
    if check_heap:
        environment |= HEAP_CHECKS | {
            "LD_PRELOAD": f"{inherited.get('LD_PRELOAD', '')} {HEAP_CHECKS['LD_PRELOAD']}".strip()
        }
    return environment


def _usual(target: Target) -> dict[str, str]:
    pool, cuda = THREAD_POOL if target.threads > 1 else {}, NO_WAITING if target.device_kind == "cuda" else {}
    return ONE_THREAD | QUIET | pool | cuda | dict(target.backend.process.environment)
