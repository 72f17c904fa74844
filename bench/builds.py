"""The compilers and programs that the benchmarks of LTO edit and relink.

A build is the current folder, with the sources of one program beside their IR objects.
"""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from measure import measure

CACHE = "cache"
FLAGS = ["-O2", "-DLUA_USE_POSIX"]
VERSIONS = range(30, 13, -1)
FUNCTION_START = re.compile(r"^[A-Za-z].*\)( const)?[ \n]\{$", re.MULTILINE)


@dataclass(frozen=True)
class Toolchain:
    family: str
    version: int
    compiler: list[str]
    weld: str  # the flag that selects it
    peer: list[str]

    @property
    def name(self) -> str:
        return f"{self.family} {self.version}{' -g' if '-g' in self.compiler else ''}"

    @property
    def weld_with_cache(self) -> list[str]:
        return [self.weld, f"-Wl,--lto-cache={CACHE}"]

    def with_debug(self) -> Self:
        return replace(self, compiler=[*self.compiler, "-g"])


def gcc_toolchain(compiler: list[str], ld_folder: Path) -> Toolchain:
    version = subprocess.check_output([compiler[0], "-dumpversion"], text=True)
    return Toolchain("GCC", int(version.partition(".")[0]), compiler, f"-B{ld_folder}", [])


def find_gccs(ld_folder: Path) -> list[Toolchain]:
    """The system's GCC, and the newest other one on the PATH."""
    newer = [*(f"gcc-{version}" for version in VERSIONS), "x86_64-conda-linux-gnu-gcc"]
    names = ["gcc", *[name for name in newer if shutil.which(name)][:1]]
    return [gcc_toolchain([name, *FLAGS, "-flto=auto"], ld_folder) for name in names]


def find_clangs(ld_folder: Path, thin: bool) -> list[Toolchain]:
    """The newest Clang that has lld, if there is one."""
    family, flag = ("ThinLTO", "-flto=thin") if thin else ("Clang", "-flto")
    weld = f"--ld-path={ld_folder}/ld"
    return [
        Toolchain(family, version, [f"clang-{version}", *FLAGS, flag], weld, ["-fuse-ld=lld"])
        for version in VERSIONS
        if shutil.which(f"ld.lld-{version}")
    ][:1]


def sources() -> list[Path]:
    return sorted(path for path in Path().iterdir() if path.suffix in (".c", ".cpp"))


def function_starts(text: str) -> list[int]:
    """The offsets at which a statement can go first in a function."""
    return [found.end() for found in FUNCTION_START.finditer(text)]


def rewrite(compiler: list[str], source: Path, text: str) -> None:
    source.write_text(text)
    measure([*compiler, "-c", str(source)])


def compile_all(compiler: list[str]) -> None:
    measure([*compiler, "-c", *map(str, sources())])


def link_command(compiler: list[str], output: str) -> list[str]:
    return [*compiler, *(f"{source.stem}.o" for source in sources()), "-lm", "-o", output]


@contextmanager
def scratch_build() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        yield


@contextmanager
def lua_build(lua: Path, compiler: list[str]) -> Iterator[None]:
    with scratch_build():
        for path in (lua / "src").glob("*.[ch]"):
            if path.name != "luac.c":
                shutil.copy(path, ".")
        # Debian's build writes this header.
        Path("lua5.4-deb-multiarch.h").write_text('#define DEB_HOST_MULTIARCH ""\n')
        compile_all(compiler)
        yield


def try_lua(program: str) -> None:
    measure([f"./{program}", "-e", "assert(6 * 7 == 42)"])
