"""Makes links in which many patterns meet many candidates, so that a naive search is quadratic.

Each function fills a folder for a given size, and returns the linker's arguments.
"""

from collections.abc import Callable
from pathlib import Path

from generate import assemble

START = ".globl _start; _start: ret\n"


def libraries(folder: Path, size: int) -> list[str]:
    """Each -l is found in a -L folder of its own."""
    assemble(START, folder / "main.o")
    for i in range(size):
        (folder / str(i)).mkdir()
        (folder / f"{i}/lib{i}.a").write_text("!<arch>\n")
    paths = [f"-L{folder}/{i}" for i in range(size)]
    return [f"{folder}/main.o", *paths, *(f"-l{i}" for i in range(size))]


def version_globs(folder: Path, size: int) -> list[str]:
    """Each class has twenty methods, and a pattern such as _ZN*Class7x*."""
    names = [f"_ZN2ns{len(str(i)) + 6}Class{i}x3m{k:02}Ev" for i in range(size) for k in range(20)]
    assemble("".join(f".globl {name}; {name}: ret\n" for name in names), folder / "main.o")
    patterns = "".join(f"_ZN*Class{i}x*;\n" for i in range(size))
    (folder / "exports").write_text(f"V1 {{ global: {patterns} local: *; }};")
    return ["-shared", f"{folder}/main.o", f"--version-script={folder}/exports"]


def namesakes(folder: Path, size: int) -> list[str]:
    """Each rule of a script names a file, and all the files have one base name."""
    assemble(START, folder / "main.o")
    model = assemble("nop\n", folder / "model.o")
    paths = [folder / f"{i}/built-in.o" for i in range(size)]
    for path in paths:
        path.parent.mkdir()
        path.write_bytes(model)
    rules = "".join(f"*/{i}/built-in.o(.text)\n" for i in range(size))
    (folder / "script").write_text(f"SECTIONS {{ .text : {{ {rules} *(.text) }} }}")
    return [f"{folder}/main.o", *map(str, paths), f"-T{folder}/script"]


def why_live(folder: Path, size: int) -> list[str]:
    """The pattern matches every function, and they call one another as a tree."""
    count = 10 * size
    source = START.replace("ret", "call f1")
    for i in range(1, count):
        calls = "".join(f"call f{callee}\n" for callee in (2 * i, 2 * i + 1) if callee < count)
        source += f'.section .text.f{i},"ax"; .globl f{i}; f{i}: {calls}ret\n'
    assemble(source, folder / "main.o")
    return [f"{folder}/main.o", "--gc-sections", "--why-live=f*"]


SEARCHES: dict[str, Callable[[Path, int], list[str]]] = {
    "`-L` folders, and a `-l` for each": libraries,
    "Version script globs, and 20 symbols for each": version_globs,
    "Script rules, and a file of the same base name for each": namesakes,
    "Tens of functions that `--why-live` matches": why_live,
}
