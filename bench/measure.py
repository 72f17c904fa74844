"""Times commands side by side, and measures what they make."""

import ctypes
import os
import random
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

PR_SET_CHILD_SUBREAPER = 36
DISCARD_OUTPUT = (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)

Command = Sequence[str]


class Cost(NamedTuple):
    wall: float  # seconds until the command exits, which is what a build waits for
    cpu: float  # seconds, with every descendant, even one that outlives the command
    memory: float  # MiB in the largest process; never less than this interpreter has


class Size(NamedTuple):
    code: int  # bytes, with the constants
    total: int


def loaded_size(program: Path | str) -> Size:
    columns = subprocess.check_output(["size", program]).splitlines()[1].split()
    return Size(int(columns[0]), int(columns[3]))


def measure(command: Command) -> Cost:
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    start = time.perf_counter()
    child = os.posix_spawnp(command[0], list(command), os.environ, file_actions=[DISCARD_OUTPUT])
    _, status, usage = os.wait4(child, 0)
    wall = time.perf_counter() - start
    usages = [usage]
    try:
        while True:
            usages.append(os.wait4(-1, 0)[2])
    except ChildProcessError:
        pass
    if status:
        sys.exit(f"failed: {shlex.join(command)[:300]}")
    cpu = sum(each.ru_utime + each.ru_stime for each in usages)
    return Cost(wall, cpu, max(each.ru_maxrss for each in usages) / 1024)


def race(
    commands: dict[str, Command], rounds: int, before: Callable[[str], None] = lambda _: None
) -> dict[str, Cost]:
    """Median costs. Each round runs every command, in a new order, so that noise hits all alike."""
    slowest = max(measure(command).wall for command in commands.values())
    samples: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(rounds * (5 if slowest < 0.2 else 1)):
        for name in random.sample(list(commands), len(commands)):
            before(name)
            samples[name].append(measure(commands[name]))
    return {
        name: Cost(*(statistics.median(column) for column in zip(*costs, strict=True)))
        for name, costs in samples.items()
    }
