"""Compares weld with GNU ld on random links: the members, the libraries and each name's owner.

choices.py WELD FIRST_SEED COUNT
"""

import random
import re
import subprocess
import sys
from pathlib import Path

NAMES = [f"name{number}" for number in range(10)]
LINKS = 20


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False)


def definition(chance, name, owner):
    """In an object, its size tells whose it is."""
    kind = chance.choices(["common", "weak", "strong", "zeros"], [4, 4, 6, 1])[0]
    # GNU ld may not search again for a common symbol that comes late: see docs/behaviour.md.
    if kind == "common" and owner.startswith(("main", "early")):
        return f".comm {name}, 1, 1"
    size = 1 if owner.startswith("lib") else 2 + int(owner[-2:])
    section = ".bss" if kind == "zeros" else ".data"
    binding = ".weak" if kind == "weak" else ".globl"
    return (
        f"{section}; {binding} {name}; .type {name}, @object; .size {name}, {size}"
        f"; {name}: .skip {size}"
    )


def make_object(chance, owner):
    names = chance.sample(NAMES, 5)
    lines = [f'.section .tags, "a"; .ascii "<{owner}>"']
    lines += [definition(chance, name, owner) for name in names[: chance.randint(1, 3)]]
    for name in names[3 : chance.randint(3, 5)]:
        lines.append(f".data; .quad {name}" + (f"; .weak {name}" if chance.random() < 0.15 else ""))
    subprocess.run(["as", "-o", f"{owner}.o"], input="\n".join([*lines, ""]), text=True, check=True)
    return f"{owner}.o"


def make_libraries(chance):
    paths = []
    for number in range(4):
        members = [make_object(chance, f"member{number}{n}") for n in range(chance.randint(1, 4))]
        paths.append(f"lib{number}.a")
        Path(paths[-1]).unlink(missing_ok=True)
        subprocess.run(["ar", "rcs", paths[-1], *members], check=True)
    for number in range(3):
        paths.append(f"lib{number}.so")
        source = make_object(chance, f"lib5{number}")
        subprocess.run(["ld.bfd", "-shared", source, "-o", paths[-1]], check=True)
    return paths


def sequence(chance, libraries, depth):
    words = []
    for _ in range(chance.randint(2, 4)):
        if depth < 2 and chance.random() < 0.3:
            words += ["-(", *sequence(chance, libraries, depth + 1), "-)"]
        else:
            words.append(chance.choice(libraries))
    return words


def outcome(linker, arguments):
    if run(linker, *arguments, "-o", "output").returncode:
        return None
    tables = run("readelf", "-dsW", "output").stdout
    # Which library a name is left to is the loader's affair.
    symbols = re.findall(r" (\d+) +\w+ +\w+ +\w+ +\d+ (name\d)$", tables, re.MULTILINE)
    return {
        "objects": re.findall(rb"<(\w+\d)>", Path("output").read_bytes()),
        "libraries": re.findall(r"NEEDED.*\[(.*)\]", tables),
        "sizes": {name: size for size, name in symbols},
    }


def main():
    weld, first, count = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    compared = differing = 0
    for seed in range(first, first + count):
        chance = random.Random(seed)
        libraries = make_libraries(chance)
        main_object, late_object = make_object(chance, "main60"), make_object(chance, "late61")
        early_object = make_object(chance, "early62")

        for _ in range(LINKS):
            words = sequence(chance, libraries, 0)
            words.insert(chance.randint(0, len(words)), late_object)
            words[:0] = chance.sample([main_object, early_object, *chance.sample(libraries, 2)], 4)
            mode = chance.choice(["--as-needed", "--no-as-needed"])
            arguments = ["-pie", "-e0", "-zmuldefs", mode, *words]
            arguments += chance.sample(libraries, len(libraries))
            expected = outcome("ld.bfd", arguments)
            if not expected:
                continue
            compared += 1
            if (actual := outcome(weld, arguments)) != expected:
                differing += 1
                print(f"seed {seed}:", *arguments, f"\n  GNU:  {expected}\n  weld: {actual}")
    print(f"{compared} links compared, {differing} differ")
    sys.exit(differing > 0 or compared < count)


if __name__ == "__main__":
    main()
