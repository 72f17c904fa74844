"""Benchmarks weld beside whichever other linkers are installed, and prints Markdown tables."""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from chart import draw
from generate import FUNCTIONS, generate
from measure import Command, Cost, measure, race
from relink import cold_links, cycles

WORKLOADS = ["hello", "hello-cxx", "python-debug", "clang-tidy", "libllvm", "gdb-debug"]
LARGEST = WORKLOADS[-3:]
PEERS = {
    "mold": ["mold"],
    "wild": ["wild"],
    "lld": [*(f"ld.lld-{version}" for version in range(30, 13, -1)), "ld.lld"],
}


@dataclass(frozen=True)
class Bench:
    root: Path
    linkers: dict[str, Command]  # weld first
    rounds: int
    seed: int

    def link(
        self, workload: str, linkers: dict[str, Command], fresh: bool = False
    ) -> tuple[dict[str, Cost], dict[str, float]]:
        """Each linker's cost, and its output's size in MiB. Every output is tried."""
        folder = self.root / workload
        with tempfile.TemporaryDirectory(dir=self.root) as scratch:
            outputs = {name: Path(scratch, str(i)) for i, name in enumerate(linkers)}
            commands: dict[str, Command] = {
                name: [*linker, f"@{folder / 'args'}", "-o", str(outputs[name])]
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
    """weld's value as a share of the least of the others', or 1 if there are none."""
    ours, *others = values.values()
    return ours / min(others, default=ours)


def wall_times(bench: Bench, title: str, costs: dict[str, dict[str, Cost]]) -> None:
    table(title, ["Workload", *bench.linkers, "weld / best peer"])
    shares = []
    for workload, results in costs.items():
        shares.append(over_best_peer({name: cost.wall for name, cost in results.items()}))
        row([workload, *(ms(cost.wall) for cost in results.values()), f"{shares[-1]:.2f}"])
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


def processors(bench: Bench) -> None:
    costs = {job: bench.link(job, bench.linkers)[0] for job in ("go-aarch64", "go-riscv64")}
    wall_times(bench, "Wall time in ms, for other processors", costs)


def serial_share(bench: Bench, workload: str) -> float:
    """The share of a one-thread link that is outside every parallel loop, by weld's own clock."""
    arguments = [f"@{bench.root / workload / 'args'}", "-o", str(bench.root / "output")]
    command = [*bench.linkers["weld"], "--threads=1", "--perf", *arguments]
    totals = [subprocess.check_output(command).splitlines()[-1].split() for _ in range(5)]
    (bench.root / "output").unlink()
    return statistics.median(float(total[2]) / float(total[0]) for total in totals)


def threads(bench: Bench) -> None:
    linkers: dict[str, Command] = {
        f"{name}, 1 thread": [*linker, "--threads=1"] for name, linker in bench.linkers.items()
    }
    linkers["weld, 2 threads"] = [*bench.linkers["weld"], "--threads=2"]
    table("Wall time in ms, by threads", ["Workload", *linkers, "Speed-up", "Serial share"])
    for workload in LARGEST:
        walls = [cost.wall for cost in bench.link(workload, linkers)[0].values()]
        share = serial_share(bench, workload)
        row([workload, *map(ms, walls), f"{walls[0] / walls[-1]:.2f}", f"{share:.1%}"])


def loaded_size(path: Path) -> int:
    return int(subprocess.check_output(["size", path]).splitlines()[1].split()[3])


def folding(bench: Bench) -> None:
    names = " / ".join(bench.linkers)
    table(f"With --icf=all: {names}", ["Workload", "Wall ms", "KiB less to load"])
    linkers: dict[str, Command] = {
        name: [*linker, "--icf=all"] for name, linker in bench.linkers.items()
    }
    output = bench.root / "output"
    for workload in "clang-tidy", "libllvm":
        savings = []
        for name in linkers:
            sizes = []
            for linker in bench.linkers[name], linkers[name]:
                measure([*linker, f"@{bench.root / workload / 'args'}", "-o", str(output)])
                sizes.append(loaded_size(output))
            savings.append(f"{(sizes[0] - sizes[1]) / 1024:,.0f}")
        output.unlink()
        walls = [ms(cost.wall) for cost in bench.link(workload, linkers)[0].values()]
        row([workload, " / ".join(walls), " / ".join(savings)])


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


def lto(bench: Bench) -> None:
    header = ["Compiler", "Peer, s", "Empty cache", "Unchanged", "Mean edit", "Median edit"]
    table("Relinking Lua with the cache: processor time as a share of the peer's", header)
    folder = Path(bench.linkers["weld"][0]).parent / "libexec/weld"
    for name, cycle in cycles(bench.root / "lua", folder, bench.seed):
        edits = [statistics.mean(cycle.edits), statistics.median(cycle.edits)]
        shares = [f"{cost / cycle.peer:.3f}" for cost in [cycle.first, cycle.unchanged, *edits]]
        row([name, f"{cycle.peer:.1f}", *shares])
    hosts = {name: linker for name, linker in bench.linkers.items() if name != "lld"}
    walls = {name: cost.wall for name, cost in cold_links(bench.root / "lua", hosts, 3).items()}
    table("Wall time in ms of `gcc -flto` on Lua, with no cache", [*hosts, "weld / best peer"])
    row([*map(ms, walls.values()), f"{over_best_peer(walls):.2f}"])


def find_linkers(weld: Path) -> dict[str, Command]:
    linkers: dict[str, Command] = {"weld": [str(weld.resolve())]}
    for name, programs in PEERS.items():
        path = next((found for program in programs if (found := shutil.which(program))), None)
        if path:
            linkers[name] = [path]
    for linker in linkers.values():
        print(subprocess.check_output([*linker, "--version"], text=True).splitlines()[0])
    return linkers


def main() -> None:
    parts = {
        "relink": relinks,
        "fresh": fresh_links,
        "processors": processors,
        "threads": threads,
        "folding": folding,
        "growth": growth,
        "lto": lto,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weld", type=Path)
    parser.add_argument("folder", type=Path, help="that bench/workloads has filled")
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--seed", type=int, default=1, help="for the edits under LTO")
    options = parser.parse_args()
    bench = Bench(
        options.folder.resolve(), find_linkers(options.weld), options.rounds, options.seed
    )
    for name in options.only or parts:
        parts[name](bench)


if __name__ == "__main__":
    main()
