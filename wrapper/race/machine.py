"""The cores and the memory that this call may use. Where Linux's files are missing, nothing is known to be short."""

from __future__ import annotations

import math
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

CGROUPS = "/sys/fs/cgroup"


def _words(path: str) -> list[str]:
    try:
        with open(path, "rb", buffering=0) as file:
            return os.fsdecode(file.read()).split()
    except OSError:
        return []


def _field(path: str, name: str) -> int | None:
    words = _words(path)
    return int(words[words.index(name) + 1]) if name in words else None


def _cgroups(controller: str) -> Iterator[str]:
    """The folders of our control group and its ancestors, in version 1 and version 2."""
    for line in _words("/proc/self/cgroup"):
        controllers, _, path = line.partition(":")[2].partition(":")
        if path and (not controllers or controller in controllers.split(",")):
            parts = path.rstrip("/").split("/")
            for depth in range(len(parts), 0, -1):
                yield os.path.join(CGROUPS, controllers, *parts[1:depth])


def allowed_cpus() -> set[int]:
    return os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set(range(os.cpu_count() or 1))


def cores() -> int:
    """The least of what affinity, control groups and Slurm allow."""
    limits = [len(allowed_cpus())]
    for folder in _cgroups("cpu"):
        quota = _words(f"{folder}/cpu.max") or _words(f"{folder}/cpu.cfs_quota_us")
        if quota and quota[0].isdecimal():
            limits.append(int(quota[0]) // int((quota[1:] or _words(f"{folder}/cpu.cfs_period_us"))[0]))
    for variable in ("SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"):
        if os.environ.get(variable, "").isdecimal():
            limits.append(int(os.environ[variable]))
    return max(1, min(limits))


def idle_cores() -> float:
    """The machine's cores that have nothing to run at this instant, not counting the asking process."""
    load = _words("/proc/loadavg")
    if not load:
        return math.inf
    return (os.cpu_count() or 1) - int(load[3].partition("/")[0]) + 1


def free_bytes() -> float:
    available = _field("/proc/meminfo", "MemAvailable:")
    amounts = [math.inf if available is None else available * 1024]
    for folder in _cgroups("memory"):
        for limit_file, usage_file, cache in (
            ("memory.max", "memory.current", "inactive_file"),
            ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
        ):
            limit = _words(f"{folder}/{limit_file}")
            if limit and limit[0].isdecimal() and int(limit[0]) < 1 << 60:
                used = int(_words(f"{folder}/{usage_file}")[0]) - (_field(f"{folder}/memory.stat", cache) or 0)
                amounts.append(int(limit[0]) - used)
    return min(amounts)


def resident_bytes(pid: int) -> int:
    pages = _words(f"/proc/{pid}/statm")
    return int(pages[1]) * os.sysconf("SC_PAGE_SIZE") if pages else 0
