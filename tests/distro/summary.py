"""Compares the links that tests/distro/run has recorded, and prints what it found.

    summary.py FOLDER [PACKAGE...]

It fails if a package fails only with weld, or if a link differs from GNU ld's in a way that the
file `accepted` does not list. FOLDER/results/PACKAGE/differences then has every such line.
"""

import json
import re
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

import facts

HERE = Path(__file__).parent
GOOD_OUTCOMES = ("built", "fails alike with both")


@dataclass
class Link:
    folder: str
    output: str
    uses_lto: bool
    is_compared: bool
    differences: list[str]


def first_line(path: Path) -> str:
    return path.read_text("latin-1").partition("\n")[0]


def compare_link(folder: Path) -> Link:
    _, output, compiler_options, *_ = (folder / "command").read_text("latin-1").split("\n")
    gnu_fails, weld_fails = (word != "0" for word in (folder / "status").read_text().split())
    theirs, ours = folder / "gnu" / Path(output).name, folder / "weld"
    gnu_says, weld_says = first_line(folder / "gnu.messages"), first_line(folder / "weld.messages")
    is_compared = theirs.exists() and ours.exists()
    lines = facts.differences(theirs, ours) if is_compared else []
    if gnu_fails != weld_fails:
        lines.append(
            f"only GNU ld fails: {gnu_says}" if gnu_fails else f"only weld fails: {weld_says}"
        )
    elif weld_says and not gnu_says:
        lines.append(f"only weld warns: {weld_says}")
    elif theirs.exists() != ours.exists() and not output.startswith("/dev/"):
        lines.append("only one linker leaves an output")
    return Link(folder.name, output, "'-flto" in compiler_options, is_compared, lines)


def compare_package(result: Path) -> list[Link]:
    """The comparison is kept until the code that makes it changes."""
    saved = result / "links.json"
    newest = max(path.stat().st_mtime for path in HERE.glob("*.py"))
    if not saved.exists() or saved.stat().st_mtime < newest:
        links = [compare_link(path.parent) for path in sorted(result.glob("links/*/status"))]
        saved.write_text(json.dumps([asdict(link) for link in links]))
    return [Link(**fields) for fields in json.loads(saved.read_text())]


def read_accepted() -> dict[str, list[re.Pattern[str]]]:
    """Each paragraph but the first is a reason, in comments, and then its patterns."""
    accepted = {}
    for paragraph in (HERE / "accepted").read_text().strip().split("\n\n")[1:]:
        lines = paragraph.split("\n")
        accepted[lines[0][2:]] = [re.compile(line) for line in lines if line[0] != "#"]
    return accepted


def sort_differences(result: Path, links: list[Link], uses: Counter[str]) -> list[str]:
    """Counts in `uses` the links that each reason covers, and returns the other differences."""
    accepted, others = read_accepted(), []
    for link in links:
        reasons = set()
        for line in link.differences:
            line = f"{result.name} {Path(link.output).name}{link.uses_lto * ' with LTO'}: {line}"
            matching = (
                r for r, patterns in accepted.items() if any(p.search(line) for p in patterns)
            )
            if reason := next(matching, None):
                reasons.add(reason)
            else:
                others.append(f"{line}  [{link.folder}]")
        uses.update(reasons)
    (result / "differences").write_text("".join(f"{line}\n" for line in others))
    return others


def main(folder: Path, names: list[str]) -> bool:
    listed = re.findall(r"^[^#\s]+", (HERE / "packages").read_text(), re.M)
    results = [folder / "results" / name for name in names or listed]
    results = [result for result in results if (result / "outcome").exists()]
    with ProcessPoolExecutor() as pool:
        packages = dict(zip(results, pool.map(compare_package, results), strict=True))

    uses, faults = Counter(dict.fromkeys(read_accepted(), 0)), len(names or listed) - len(results)
    for result, links in packages.items():
        outcome, others = first_line(result / "outcome"), sort_differences(result, links, uses)
        if outcome != "built" or others or not links:
            print(f"{result.name}: {outcome}; {len(links)} links, {len(others)} new differences")
            print("".join(f"    {line[:200]}\n" for line in others[:3]), end="")
        faults += outcome not in GOOD_OUTCOMES or bool(others) or not links

    print("\nLinks with each accepted difference:")
    for reason, count in uses.most_common():
        print(f"{count:7} {reason}")
    outcomes = Counter(first_line(result / "outcome") for result in results)
    every = [link for links in packages.values() for link in links]
    with_lto = sum(any(link.uses_lto for link in links) for links in packages.values())
    checksum = first_line(folder / "shared/weld/checksum")
    stale = sum(first_line(result / "checksum") != checksum for result in results)
    print(f"\n{len(results)} packages: " + ", ".join(f"{n} {what}" for what, n in outcomes.items()))
    print(f"{with_lto} of them used LTO, and {stale} were built by an earlier weld")
    print(f"{len(every)} runs of each linker, {sum(x.is_compared for x in every)} outputs compared")
    print(f"{len(names or listed) - faults} passed, {faults} failed")
    return not faults


if __name__ == "__main__":
    sys.exit(not main(Path(sys.argv[1]), sys.argv[2:]))
