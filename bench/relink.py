"""The cycle of editing and relinking under LTO, with weld's cache, beside a peer without one."""

import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

from measure import Command, Cost, measure, race

EDITS = 10
DEBUG_FLAGS: list[list[str]] = [[], ["-g"]]
FLAGS = ["-O2", "-DLUA_USE_POSIX"]
FUNCTION_START = re.compile(r"^[A-Za-z].*\) \{$", re.MULTILINE)


@dataclass(frozen=True)
class Toolchain:
    name: str
    compiler: list[str]
    weld: str  # the flag that selects it
    peer: list[str]


@dataclass(frozen=True)
class Cycle:
    """In processor seconds."""

    peer: float
    first: float
    unchanged: float
    edits: list[float]


def find_toolchains(ld_folder: Path) -> Iterator[Toolchain]:
    """The system's GCC, the newest other one on the PATH, and the newest Clang that has lld."""
    versions = range(30, 13, -1)
    newer = [*(f"gcc-{version}" for version in versions), "x86_64-conda-linux-gnu-gcc"]
    for gcc in ["gcc", *[name for name in newer if shutil.which(name)][:1]]:
        major = subprocess.check_output([gcc, "-dumpversion"], text=True).strip().partition(".")[0]
        for debug in DEBUG_FLAGS if int(major) >= 15 else DEBUG_FLAGS[:1]:
            yield Toolchain(
                " ".join([f"GCC {major}", *debug]),
                [gcc, *FLAGS, "-flto=auto", *debug],
                f"-B{ld_folder}",
                [],
            )
    for version in [number for number in versions if shutil.which(f"ld.lld-{number}")][:1]:
        for debug in DEBUG_FLAGS:
            compiler = [f"clang-{version}", *FLAGS, "-flto=thin", *debug]
            yield Toolchain(
                " ".join([f"ThinLTO {version}", *debug]),
                compiler,
                f"--ld-path={ld_folder}/ld",
                ["-fuse-ld=lld"],
            )


def copy_sources(lua: Path) -> None:
    for path in (lua / "src").glob("*.[ch]"):
        if path.name != "luac.c":
            shutil.copy(path, ".")
    # Debian's build writes this header.
    Path("lua5.4-deb-multiarch.h").write_text('#define DEB_HOST_MULTIARCH ""\n')


def link_command(compiler: list[str]) -> list[str]:
    objects = sorted(path.name for path in Path().glob("*.o"))
    return [*compiler, *objects, "-lm", "-o", "lua"]


def cycle(toolchain: Toolchain, seed: int) -> Cycle:
    """Each edit adds a statement to one function, every other one on a new line."""
    sources = sorted(Path().glob("*.c"))
    measure([*toolchain.compiler, "-c", *map(str, sources)])
    link = link_command(toolchain.compiler)

    def with_cache(start: str | None) -> float:
        shutil.rmtree("cache", ignore_errors=True)
        if start:
            shutil.copytree(start, "cache")
        return measure([*link, toolchain.weld, "-Wl,--lto-cache=cache"]).cpu

    peer = statistics.median(measure([*link, *toolchain.peer]).cpu for _ in range(3))
    first = with_cache(None)
    Path("cache").rename("warm")
    unchanged = with_cache("warm")
    places = [
        (path, found.end())
        for path in sources
        for found in FUNCTION_START.finditer(path.read_text())
    ]
    edits = []
    for number, (path, offset) in enumerate(random.Random(seed).sample(places, EDITS)):
        text, gap = path.read_text(), " " if number % 2 else "\n"
        path.write_text(
            f"{text[:offset]}{gap}{{ static volatile int edited; edited++; }}{text[offset:]}"
        )
        measure([*toolchain.compiler, "-c", str(path)])
        edits.append(with_cache("warm"))
        cached = Path("lua").read_bytes()
        with_cache(None)
        if Path("lua").read_bytes() != cached:
            sys.exit(f"{toolchain.name}: the cache changed the program, after an edit to {path}")
        measure(["./lua", "-e", "assert(6 * 7 == 42)"])
        path.write_text(text)
        measure([*toolchain.compiler, "-c", str(path)])
    return Cycle(peer, first, unchanged, edits)


def cycles(lua: Path, ld_folder: Path, seed: int) -> Iterator[tuple[str, Cycle]]:
    for toolchain in find_toolchains(ld_folder):
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            copy_sources(lua)
            result = cycle(toolchain, seed)
        yield toolchain.name, result


def cold_links(lua: Path, linkers: dict[str, Command], rounds: int) -> dict[str, Cost]:
    """Plain `gcc -flto` with no cache, by each linker that can host GCC's plugin."""
    compiler = ["gcc", *FLAGS, "-flto"]
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        copy_sources(lua)
        measure([*compiler, "-c", *map(str, Path().glob("*.c"))])
        commands: dict[str, Command] = {}
        for name, linker in linkers.items():
            Path(name).mkdir()
            Path(name, "ld").symlink_to(linker[0])
            commands[name] = [*link_command(compiler), f"-B{name}"]
        return race(commands, rounds)
