"""The cycle of editing and relinking under LTO, with weld's cache, beside a peer without one."""

import random
import shutil
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

from builds import (
    CACHE,
    FLAGS,
    Toolchain,
    compile_all,
    function_starts,
    link_command,
    lua_build,
    rewrite,
    scratch_build,
    sources,
    try_lua,
)
from measure import Command, Cost, measure, race

EDITS = 10
STATEMENT = "{ static volatile int probe; probe++; }"


@dataclass(frozen=True)
class Cycle:
    """In processor seconds."""

    peer: float
    first: float
    unchanged: float
    edits: list[float]


def scattered_edits(seed: int) -> list[tuple[Path, str]]:
    """Files and their new texts. Each adds a statement to a function, and every other a line."""
    texts = {path: path.read_text() for path in sources()}
    places = [(path, offset) for path, text in texts.items() for offset in function_starts(text)]
    edits = []
    for number, (path, offset) in enumerate(random.Random(seed).sample(places, EDITS)):
        text, gap = texts[path], " " if number % 2 else "\n"
        edits.append((path, f"{text[:offset]}{gap}{STATEMENT}{text[offset:]}"))
    return edits


def cycle(toolchain: Toolchain, seed: int) -> Cycle:
    """Relinks the current build of Lua. Each edit starts from the unedited program's cache."""
    link = link_command(toolchain.compiler, "lua")

    def with_cache(start: str | None) -> float:
        shutil.rmtree(CACHE, ignore_errors=True)
        if start:
            shutil.copytree(start, CACHE)
        return measure([*link, *toolchain.weld_with_cache]).cpu

    peer = statistics.median(measure([*link, *toolchain.peer]).cpu for _ in range(3))
    first = with_cache(None)
    Path(CACHE).rename("warm")
    unchanged = with_cache("warm")
    edits = []
    for path, edited in scattered_edits(seed):
        original = path.read_text()
        rewrite(toolchain.compiler, path, edited)
        edits.append(with_cache("warm"))
        cached = Path("lua").read_bytes()
        with_cache(None)
        if Path("lua").read_bytes() != cached:
            sys.exit(f"{toolchain.name}: the cache changed the program, after an edit to {path}")
        try_lua("lua")
        rewrite(toolchain.compiler, path, original)
    return Cycle(peer, first, unchanged, edits)


def cold_links(lua: Path, linkers: dict[str, Command], rounds: int) -> dict[str, Cost]:
    """Plain `gcc -flto` with no cache, by each linker that can host GCC's plugin."""
    compiler = ["gcc", *FLAGS, "-flto"]
    with lua_build(lua, compiler):
        commands: dict[str, Command] = {}
        for name, linker in linkers.items():
            Path(name).mkdir()
            Path(name, "ld").symlink_to(linker[0])
            commands[name] = [*link_command(compiler, "lua"), f"-B{name}"]
        return race(commands, rounds)


def write_tiny_modules(count: int) -> None:
    """Each has one function, but for the last, which calls them all and checks the result."""
    numbers = range(1, count)
    for n in numbers:
        Path(f"add{n}.c").write_text(f"int add{n}(int x) {{ return x + {n}; }}\n")
    calls = "".join(f"int add{n}(int); x = add{n}(x);\n" for n in numbers)
    Path("main.c").write_text(
        f"int main(void) {{ volatile int x = 0;\n{calls}return x != {sum(numbers)}; }}\n"
    )


def tiny_module_links(toolchain: Toolchain, count: int, rounds: int) -> dict[str, Cost]:
    """ThinLTO into an empty cache. With so little to compile, the cost of each module shows."""
    flags = {
        "weld": toolchain.weld_with_cache,
        "lld": [*toolchain.peer, f"-Wl,--thinlto-cache-dir={CACHE}"],
    }
    with scratch_build():
        write_tiny_modules(count)
        compile_all(toolchain.compiler)
        commands: dict[str, Command] = {
            name: [*link_command(toolchain.compiler, name), *flags[name]] for name in flags
        }
        costs = race(commands, rounds, lambda _: shutil.rmtree(CACHE))
        for name in commands:
            measure([f"./{name}"])
    return costs
