"""All that only Linux can tell or do. Elsewhere, as on macOS, each function has a plainer way or knows no limit."""

import fcntl
import math
import os
import signal
import sys
import zlib
from collections.abc import Iterator

IS_LINUX = sys.platform == "linux" and "SOLVER_AUTO_POSIX" not in os.environ  # The tests force the other way.
CGROUPS = "/sys/fs/cgroup"


def _text(path: str) -> str:
    if not IS_LINUX:
        return ""
    try:
        with open(path, "rb", buffering=0) as file:
            return os.fsdecode(file.read())
    except OSError:
        return ""


def _words(path: str) -> list[str]:
    return _text(path).split()


def _field(path: str, name: str) -> int | None:
    words = _words(path)
    return int(words[words.index(name) + 1]) if name in words else None


def _slurm(name: str) -> int | None:
    text = os.environ.get(f"SLURM_{name}", "")
    return int(text) if text.isdecimal() else None


def _cgroups(controller: str) -> Iterator[str]:
    """The folders of our control group and its ancestors, in version 1 and version 2."""
    for line in _words("/proc/self/cgroup"):
        controllers, _, path = line.partition(":")[2].partition(":")
        if path and (not controllers or controller in controllers.split(",")):
            parts = path.rstrip("/").split("/")
            for depth in range(len(parts), 0, -1):
                yield os.path.join(CGROUPS, controllers, *parts[1:depth])


def host() -> str:
    return f"{zlib.crc32(os.fsencode(os.uname().nodename)):x}"


def process_space() -> str:
    """Equal for two processes that can see each other. Containers may share a host name, but not their processes."""
    return f"{host()}/{os.readlink('/proc/self/ns/pid') if _text('/proc/self/statm') else ''}"


def caller_environment() -> dict[str, str]:
    """The environment as the caller gave it: in the C locale, Python adds `LC_CTYPE` to `os.environ`."""
    entries = _text("/proc/self/environ").split("\0")
    return dict(entry.split("=", 1) for entry in entries if entry.find("=") > 0) if entries[1:] else dict(os.environ)


def caller_program() -> str:
    """As the process that started us was named."""
    return _text(f"/proc/{os.getppid()}/cmdline").partition("\0")[0]


def kill_group_on_close(pipe: int) -> bool:
    """Have the kernel kill our process group when the pipe's other end closes. False where it cannot.

    Unlike PR_SET_PDEATHSIG, this needs no ctypes and reaches the children that a solver starts.
    """
    if IS_LINUX:
        fcntl.fcntl(pipe, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(pipe, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)
    return IS_LINUX


def allowed_cpus() -> set[int]:
    return os.sched_getaffinity(0) if IS_LINUX else set(range(os.cpu_count() or 1))


def cores() -> int:
    """The least of what affinity, control groups and Slurm allow."""
    limits = [len(allowed_cpus()), *filter(None, map(_slurm, ("CPUS_PER_TASK", "CPUS_ON_NODE")))]
    for folder in _cgroups("cpu"):
        quota = _words(f"{folder}/cpu.max") or _words(f"{folder}/cpu.cfs_quota_us")
        if quota and quota[0].isdecimal():
            limits.append(int(quota[0]) // int((quota[1:] or _words(f"{folder}/cpu.cfs_period_us"))[0]))
    return max(1, min(limits))


def idle_cores() -> float:
    """The machine's cores that have nothing to run at this instant, not counting the asking process."""
    load = _words("/proc/loadavg")
    if not load:
        return math.inf
    return (os.cpu_count() or 1) - int(load[3].partition("/")[0]) + 1


def is_runnable(pid: int) -> bool:
    """Whether `idle_cores` counts this process."""
    return _text(f"/proc/{pid}/stat").rpartition(")")[2].startswith(" R")


def waited_seconds(pid: int) -> float:
    """How long a process was ready to run while others had the cores."""
    return sum(int(nanoseconds) for nanoseconds in _words(f"/proc/{pid}/schedstat")[1:2]) / 1e9


def free_bytes(own_bytes: int) -> float:
    """The least of what the machine, control groups and Slurm have left. `own_bytes` are in use by this call."""
    if IS_LINUX:
        amounts = [1024 * (_field("/proc/meminfo", "MemAvailable:") or math.inf)]
    else:
        import psutil

        amounts = [psutil.virtual_memory().available]
    if megabytes := _slurm("MEM_PER_NODE") or (_slurm("MEM_PER_CPU") or 0) * (_slurm("CPUS_ON_NODE") or 1):
        amounts.append((megabytes << 20) - own_bytes)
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
    if IS_LINUX:
        return sum(map(int, _words(f"/proc/{pid}/statm")[1:2])) * os.sysconf("SC_PAGE_SIZE")
    import psutil

    try:
        return psutil.Process(pid).memory_info().rss
    except psutil.Error:
        return 0
