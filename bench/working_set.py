"""A stretch of work under --lto-working-set: several edits to one file, then on to the next.

Each edit puts a marker string into a function, on a new line, and takes the file's previous marker
out. The markers in the output show whether it was made from the latest sources.
"""

import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from builds import Toolchain, function_starts, link_command, rewrite, sources
from measure import Command, loaded_size, measure, race

OPTION = "-Wl,--lto-working-set"
PROGRAM, REFERENCE = "program", "reference"
HOT_FILES = [Path(name) for name in ("lvm.c", "ltable.c", "ldo.c", "lgc.c")]
LUA_SCRIPT = Path(__file__).resolve().with_name("mixed.lua")


@dataclass(frozen=True)
class Plan:
    files: int
    edits: int  # to each file
    peer_links: int  # one after each of the last files


@dataclass(frozen=True)
class Edit:
    marker: str
    text: str


@dataclass(frozen=True)
class Loop:
    """Times are mean processor seconds, but for the peer's, which is a median."""

    peer: float
    first: float
    later: float
    size: float  # of the code, over the peer's


def plan_edits(plan: Plan, seed: int) -> dict[Path, list[Edit]]:
    """A file's chance of being chosen is in proportion to its number of functions."""
    generator = random.Random(seed)
    by_function = [path for path in sources() for _ in function_starts(path.read_text())]
    shuffled = dict.fromkeys(generator.sample(by_function, len(by_function)))
    edits: dict[Path, list[Edit]] = {path: [] for path in list(shuffled)[: plan.files]}
    for number, path in enumerate(edits):
        text = path.read_text()
        for count in range(plan.edits):
            offset, marker = generator.choice(function_starts(text)), f"marker-{number}-{count}-"
            statement = f'{{ static const char *volatile probe; probe = "{marker}"; }}'
            edits[path].append(Edit(marker, f"{text[:offset]}\n{statement}{text[offset:]}"))
    return edits


def markers(program: str) -> set[str]:
    measure(["objcopy", "-O", "binary", "-j", ".rodata", program, "rodata"])
    return set(re.findall(r"marker-\d+-\d+-", Path("rodata").read_text("latin-1")))


def link(toolchain: Toolchain) -> float:
    command = link_command(toolchain.compiler, PROGRAM)
    return measure([*command, *toolchain.weld_with_cache, OPTION]).cpu


def expect_working_set(files: list[Path]) -> None:
    """Stops unless weld compiled just these by themselves, as the figures would then mislead."""
    comment = subprocess.check_output(["readelf", "-p", ".comment", PROGRAM], text=True)
    listed = "".join(re.findall("weld LTO working set:(.*)", comment))
    found, wanted = set(re.findall(r"([\w-]+)\.o\b", listed)), {path.stem for path in files}
    if found != wanted:
        sys.exit(f"the working set is {sorted(found)}, and should be {sorted(wanted)}")


def edit_loop(toolchain: Toolchain, plan: Plan, seed: int, check: Callable[[str], object]) -> Loop:
    """Edits the current build, which `link` has linked once. `check` tries a program."""
    edits = plan_edits(plan, seed)
    peer_link = [*link_command(toolchain.compiler, REFERENCE), *toolchain.peer]
    peer: list[float] = []
    first: list[float] = []
    later: list[float] = []
    latest: dict[Path, str] = {}
    for path, series in edits.items():
        for edit in series:
            rewrite(toolchain.compiler, path, edit.text)
            (later if path in latest else first).append(link(toolchain))
            latest[path] = edit.marker
            check(PROGRAM)
            if not markers(PROGRAM) <= set(latest.values()):
                sys.exit(f"{toolchain.name}: the program has old code, after an edit to {path}")
        if len(latest) > plan.files - plan.peer_links:
            peer.append(measure(peer_link).cpu)
            # The program may have more: an unused function can stay if its file is compiled alone.
            if not markers(REFERENCE) <= markers(PROGRAM):
                sys.exit(f"{toolchain.name}: the program lacks an edit, after those to {path}")
    if not markers(REFERENCE):
        sys.exit("every last edit is to unused code, which proves nothing: try another seed")
    expect_working_set(list(edits))
    times = statistics.median(peer), statistics.mean(first), statistics.mean(later)
    return Loop(*times, loaded_size(PROGRAM).code / loaded_size(REFERENCE).code)


def slowdown(program: str, exact: str, rounds: int) -> float:
    """The processor time of one Lua interpreter over that of another."""
    commands: dict[str, Command] = {
        name: [f"./{name}", str(LUA_SCRIPT)] for name in (program, exact)
    }
    costs = race(commands, rounds)
    return costs[program].cpu / costs[exact].cpu


def slowdown_after_edits(toolchain: Toolchain, rounds: int) -> float:
    """Against an exact link of the same sources, since the markers take time too."""
    measure([*link_command(toolchain.compiler, "exact"), *toolchain.weld_with_cache])
    return slowdown(PROGRAM, "exact", rounds)


@contextmanager
def undone_afterwards() -> Iterator[None]:
    """Puts the build and its cache back as they were."""
    with tempfile.TemporaryDirectory() as saved:
        shutil.copytree(".", saved, dirs_exist_ok=True)
        yield
        for path in Path().iterdir():
            if path.is_dir():
                shutil.rmtree(path)
        shutil.copytree(saved, ".", dirs_exist_ok=True)


def slowdown_with_hot_files(toolchain: Toolchain, rounds: int) -> float:
    """Takes a build of Lua that `link` has linked once, and so exactly. The edits add no code."""
    with undone_afterwards():
        expect_working_set([])
        shutil.copy(PROGRAM, "exact")
        for path in HOT_FILES:
            text = f"{path.read_text()}\n__attribute__((used)) static int probe_{path.stem};\n"
            rewrite(toolchain.compiler, path, text)
        link(toolchain)
        expect_working_set(HOT_FILES)
        return slowdown(PROGRAM, "exact", rounds)
