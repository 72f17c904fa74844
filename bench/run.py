"""Benchmarks weld beside mold and lld, and prints Markdown tables."""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import working_set
from builds import (
    Toolchain,
    find_clangs,
    find_gccs,
    gcc_toolchain,
    lua_build,
    scratch_build,
    try_lua,
)
from chart import draw
from generate import FUNCTIONS, generate
from measure import Command, Cost, loaded_size, measure, race
from relink import cold_links, cycle, tiny_module_links
from searches import SEARCHES

WORKLOADS = ["hello", "hello-cxx", "python-debug", "clang-tidy", "libllvm", "gdb-debug"]
LARGEST = WORKLOADS[-3:]
PEERS = {"mold": "mold", "lld": "ld.lld"}

TINY_MODULES = 400
LUA_PLAN = working_set.Plan(files=4, edits=5, peer_links=3)
CXX_PLAN = working_set.Plan(files=4, edits=3, peer_links=1)
LOOP_HEADER = ["Compiler", "Peer, s", "First edit", "Later edits", "Code size"]

# A job is a workload, followed by any options to add.
SHAPES = [
    *["thin", "one-object", "compressed", "partial", "big-dsos", "rust-debug"],
    *["gdb-debug -Map", "gdb-debug --compress-debug-sections=zlib"],
]
PROCESSORS = [
    *["go-aarch64", "go-riscv64"],
    *["python-debug-armhf", "clang-tidy-armhf", "libllvm-armhf"],
]
OPTIONS = [
    *["clang-tidy -Map", "clang-tidy --icf=all", "clang-tidy --emit-relocs"],
    *["gdb-debug -O2", "gdb-debug --emit-relocs", "gdb-debug --compress-debug-sections=zstd"],
    "gdb-pubnames --gdb-index",
]


@dataclass(frozen=True)
class Bench:
    root: Path
    linkers: dict[str, Command]  # weld first
    rounds: int
    seed: int

    @property
    def ld_folder(self) -> Path:
        """Where a compiler finds weld under the name `ld`."""
        return Path(self.linkers["weld"][0]).parent / "libexec/weld"

    def link(
        self, job: str, linkers: dict[str, Command], fresh: bool = False
    ) -> tuple[dict[str, Cost], dict[str, float]]:
        """Each linker's cost, and its output's size in MiB. Every output is tried."""
        workload, *options = job.split()
        folder = self.root / workload
        with tempfile.TemporaryDirectory(dir=self.root) as scratch:
            options = [f"-Map={scratch}/map" if each == "-Map" else each for each in options]
            outputs = {name: Path(scratch, str(i)) for i, name in enumerate(linkers)}
            commands: dict[str, Command] = {
                name: [*linker, f"@{folder / 'args'}", *options, "-o", str(outputs[name])]
                for name, linker in linkers.items()
            }
            costs = race(
                commands, self.rounds, lambda name: outputs[name].unlink() if fresh else None
            )
            for name, output in outputs.items():
                if subprocess.run([folder / "check", output], check=False).returncode:
                    sys.exit(f"{workload}: the output of {name} does not work")
            return costs, {name: path.stat().st_size / 2**20 for name, path in outputs.items()}


def table(title: str, header: Iterable[str]) -> None:
    columns = list(header)
    print(f"\n### {title}\n")
    row(columns)
    row(["---", *["--:"] * (len(columns) - 1)])


def row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def ms(seconds: float) -> str:
    return f"{seconds * 1e3:.{0 if seconds >= 0.1 else 1}f}"


def over_best_peer(values: dict[str, float]) -> float:
    """weld's value as a share of the least of the others'."""
    ours, *others = values.values()
    return ours / min(others)


def wall_times(bench: Bench, title: str, costs: dict[str, dict[str, Cost]]) -> None:
    table(title, ["Workload", *bench.linkers, "weld / best peer"])
    shares = []
    for workload, results in costs.items():
        shares.append(over_best_peer({name: cost.wall for name, cost in results.items()}))
        name, *options = workload.split()
        label = " ".join([name, *(f"`{option}`" for option in options)])
        row([label, *(ms(cost.wall) for cost in results.values()), f"{shares[-1]:.2f}"])
    row(["geometric mean", *[""] * len(bench.linkers), f"{statistics.geometric_mean(shares):.2f}"])


def relinks(bench: Bench) -> None:
    results = {workload: bench.link(workload, bench.linkers) for workload in WORKLOADS}
    costs = {workload: result[0] for workload, result in results.items()}
    wall_times(bench, "Wall time in ms, over the previous output", costs)
    names = " / ".join(bench.linkers)
    table(f"Other costs: {names}", ["Workload", "Processor ms", "Peak MiB", "Output MiB"])
    for workload in WORKLOADS[2:]:
        spent, sizes = results[workload]
        processor = " / ".join(ms(cost.cpu) for cost in spent.values())
        memory = " / ".join(f"{cost.memory:.0f}" for cost in spent.values())
        row([workload, processor, memory, " / ".join(f"{size:.1f}" for size in sizes.values())])
    seconds = {job: {name: cost.wall for name, cost in each.items()} for job, each in costs.items()}
    (bench.root / "link-times.svg").write_text(draw(seconds))


def fresh_links(bench: Bench) -> None:
    costs = {workload: bench.link(workload, bench.linkers, fresh=True)[0] for workload in WORKLOADS}
    wall_times(bench, "Wall time in ms, with no previous output", costs)


def compare(title: str, jobs: list[str]) -> Callable[[Bench], None]:
    def run(bench: Bench) -> None:
        wall_times(bench, title, {job: bench.link(job, bench.linkers)[0] for job in jobs})

    return run


def work_and_critical_path(bench: Bench, workload: str) -> tuple[float, float]:
    """In seconds, from the traces of one-thread links."""
    with tempfile.TemporaryDirectory(dir=bench.root) as scratch:
        trace = Path(scratch, "trace.json")
        arguments = [f"@{bench.root / workload / 'args'}", "-o", f"{scratch}/output"]
        work, path = [], []
        for _ in range(bench.rounds):
            measure([*bench.linkers["weld"], "--threads=1", f"--time-trace={trace}", *arguments])
            events = json.loads(trace.read_text())["traceEvents"]
            phases = [event for event in events if "critical_path" in event.get("args", {})]
            work.append(sum(phase["dur"] for phase in phases) / 1e6)
            path.append(sum(phase["args"]["critical_path"] for phase in phases) / 1e6)
    return statistics.median(work), statistics.median(path)


def threads(bench: Bench) -> None:
    linkers: dict[str, Command] = {
        str(count): [*bench.linkers["weld"], f"--threads={count}"] for count in (1, 2, 64)
    }
    header = ["Speed-up on 2 threads", "CPU time of 64 over 2", "Work ms", "Critical path ms"]
    table("Threads", ["Workload", *header, "Ratio"])
    for workload in [*LARGEST, "one-object"]:
        one, two, many = bench.link(workload, linkers)[0].values()
        work, path = work_and_critical_path(bench, workload)
        measured = [f"{one.wall / two.wall:.2f}", f"{many.cpu / two.cpu:.2f}"]
        row([workload, *measured, ms(work), ms(path), f"{work / path:.0f}"])


def folding(bench: Bench) -> None:
    table("KiB less to load with --icf=all", ["Workload", *bench.linkers])
    output = bench.root / "output"
    for workload in "clang-tidy", "libllvm":
        savings = []
        for linker in bench.linkers.values():
            sizes = []
            for option in "--icf=none", "--icf=all":
                measure([*linker, option, f"@{bench.root / workload / 'args'}", "-o", str(output)])
                sizes.append(loaded_size(output).total)
            savings.append(f"{(sizes[0] - sizes[1]) / 1024:,.0f}")
        output.unlink()
        row([workload, *savings])


def growth(bench: Bench) -> None:
    header = ["Objects", "Symbols", "Output MiB", "Wall ms", "Processor ms", "Peak MiB"]
    table("Growth of weld's costs", header)
    for objects in (5_000, 50_000):
        workload = f"generated-{objects}"
        generate(bench.root / workload, objects)
        costs, sizes = bench.link(workload, {"weld": bench.linkers["weld"]})
        shutil.rmtree(bench.root / workload)
        cost = costs["weld"]
        counts = [f"{objects:,}", f"{objects * FUNCTIONS:,}", f"{sizes['weld']:.0f}"]
        row([*counts, ms(cost.wall), ms(cost.cpu), f"{cost.memory:.0f}"])


def searches(bench: Bench) -> None:
    sizes = (2_000, 20_000)
    table("Growth of searches: CPU ms", ["Number of", *(f"{size:,}" for size in sizes), "Ratio"])
    for name, make in SEARCHES.items():
        times = []
        for size in sizes:
            with tempfile.TemporaryDirectory(dir=bench.root) as scratch:
                arguments = Path(scratch, "args")
                arguments.write_text("\n".join(f'"{each}"' for each in make(Path(scratch), size)))
                command = [*bench.linkers["weld"], f"@{arguments}", "-o", f"{scratch}/output"]
                times.append(race({name: command}, 1)[name].cpu)
        row([name, *map(ms, times), f"{times[1] / times[0]:.1f}"])


def cached_relinks(bench: Bench, toolchains: list[Toolchain]) -> None:
    header = ["Compiler", "Peer, s", "Empty cache", "Unchanged", "Mean edit", "Median edit"]
    table("Relinking Lua with the cache: processor time as a share of the peer's", header)
    for toolchain in toolchains:
        with lua_build(bench.root / "lua", toolchain.compiler):
            times = cycle(toolchain, bench.seed)
        edits = [statistics.mean(times.edits), statistics.median(times.edits)]
        shares = [f"{cost / times.peer:.3f}" for cost in [times.first, times.unchanged, *edits]]
        row([toolchain.name, f"{times.peer:.1f}", *shares])


def lto_gcc(bench: Bench) -> None:
    gccs = find_gccs(bench.ld_folder)
    cached_relinks(bench, [*gccs, *(gcc.with_debug() for gcc in gccs if gcc.version >= 15)])
    hosts = {name: linker for name, linker in bench.linkers.items() if name != "lld"}
    walls = {name: cost.wall for name, cost in cold_links(bench.root / "lua", hosts, 3).items()}
    table("Wall time in ms of `gcc -flto` on Lua, with no cache", [*hosts, "weld / best peer"])
    row([*map(ms, walls.values()), f"{over_best_peer(walls):.2f}"])


def lto_thin(bench: Bench) -> None:
    for clang in find_clangs(bench.ld_folder, thin=True):
        cached_relinks(bench, [clang, clang.with_debug()])
        costs = tiny_module_links(clang, TINY_MODULES, 3)
        times = {name: cost.cpu for name, cost in costs.items()}
        title = f"Processor ms for {TINY_MODULES} tiny ThinLTO modules, with an empty cache"
        table(title, [*times, "weld / lld"])
        row([*map(ms, times.values()), f"{over_best_peer(times):.2f}"])


def loop_cells(toolchain: Toolchain, loop: working_set.Loop) -> list[str]:
    shares = [loop.first / loop.peer, loop.later / loop.peer, loop.size]
    return [toolchain.name, f"{loop.peer:.1f}", *(f"{share:.3f}" for share in shares)]


def lua_edit_loops(bench: Bench) -> None:
    title = "Editing Lua with a working set: as a share of the peer's link, or an exact link's run"
    table(title, [*LOOP_HEADER, "Run time", "Run time, hot files"])
    folder = bench.ld_folder
    clangs = [*find_clangs(folder, thin=False), *find_clangs(folder, thin=True)]
    rounds = 3 * bench.rounds  # The differences are a few percent.
    for toolchain in (each.with_debug() for each in [*find_gccs(folder), *clangs]):
        with lua_build(bench.root / "lua", toolchain.compiler):
            working_set.link(toolchain)
            hot = working_set.slowdown_with_hot_files(toolchain, rounds)
            loop = working_set.edit_loop(toolchain, LUA_PLAN, bench.seed, try_lua)
            edited = working_set.slowdown_after_edits(toolchain, rounds)
        row([*loop_cells(toolchain, loop), f"{edited:.3f}", f"{hot:.3f}"])


def cxx_edit_loop(bench: Bench) -> None:
    table("Editing Cppcheck with a working set: as a share of the peer's link", LOOP_HEADER)
    workload = bench.root / "cppcheck"
    toolchain = gcc_toolchain((workload / "compiler").read_text().split(), bench.ld_folder)

    def check(program: str) -> None:
        measure([str(workload / "check"), str(Path(program).resolve())])

    with scratch_build():
        shutil.copytree(workload / "build", ".", dirs_exist_ok=True)
        working_set.link(toolchain)
        row(loop_cells(toolchain, working_set.edit_loop(toolchain, CXX_PLAN, bench.seed, check)))


def find_linkers(weld: Path, peers: Path) -> dict[str, Command]:
    linkers: dict[str, Command] = {"weld": [str(weld.resolve())]}
    linkers |= {name: [str(peers / program)] for name, program in PEERS.items()}
    for linker in linkers.values():
        print(subprocess.check_output([*linker, "--version"], text=True).splitlines()[0])
    return linkers


def main() -> None:
    parts = {
        "relink": relinks,
        "fresh": fresh_links,
        "shapes": compare("Wall time in ms, for other shapes of link", SHAPES),
        "options": compare("Wall time in ms, with costly options", OPTIONS),
        "processors": compare("Wall time in ms, for other processors", PROCESSORS),
        "threads": threads,
        "folding": folding,
        "growth": growth,
        "searches": searches,
        "lto-gcc": lto_gcc,
        "lto-thin": lto_thin,
        "working-set": lua_edit_loops,
        "working-set-cxx": cxx_edit_loop,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weld", type=Path)
    parser.add_argument(
        "folder", type=Path, help="that bench/workloads and bench/peers have filled"
    )
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--seed", type=int, default=1, help="for the edits under LTO")
    options = parser.parse_args()
    root = options.folder.resolve()
    bench = Bench(
        root, find_linkers(options.weld, root / "peers/bin"), options.rounds, options.seed
    )
    for name in options.only or parts:
        parts[name](bench)


if __name__ == "__main__":
    main()
