"""How many cores the process may use, and the threads that run models on them."""

import math
import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path


def available_cores() -> int:
    """The cores that the process may be scheduled on, within its container's quota."""
    if hasattr(os, "sched_getaffinity"):
        cores = len(os.sched_getaffinity(0))
    else:
        cores = os.cpu_count() or 1
    return max(1, math.ceil(min(cores, cpu_quota())))


def cpu_quota(
    mount: Path = Path("/sys/fs/cgroup"), membership: Path = Path("/proc/self/cgroup")
) -> float:
    """The tightest quota, in cores, on the process's control group and those above it."""
    quota = math.inf
    for line in _read(membership).splitlines():
        _, controllers, group = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        relative = Path(group.lstrip("/"))
        for level in (relative, *relative.parents):
            if controllers:  # cgroup v1
                folder = mount / "cpu" / level
                numbers = [_read(folder / f"cpu.cfs_{name}_us") for name in ("quota", "period")]
            else:
                numbers = _read(mount / level / "cpu.max").split()
            if len(numbers) == 2 and all(number.isdecimal() for number in numbers):
                quota = min(quota, int(numbers[0]) / int(numbers[1]))
    return quota


def inference_pool(threads: int) -> ThreadPoolExecutor:
    """Shared by all models, so that no more than `threads` inferences run at once."""
    return _pool(threads, os.getpid())  # a forked child inherits no threads


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, thread_name_prefix=f"samesay-model-{process}")


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8").strip()
    except OSError:
        return ""
