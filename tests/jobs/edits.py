"""Makes random edits to a program, and after each compares a cached link with an empty-cache one.

    edits.py LD_DIR SEED COUNT

COUNT edits are made under each of several ways to compile. GCC and CLANG name the compilers.
Clang's links are also compared with one that has no cache, in which the plugin does all the work.
"""

import os
import random
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

GCC = [os.environ.get("GCC", "gcc"), "-flto", "-Wall"]
CLANG = [os.environ.get("CLANG", "clang"), "-flto=thin", "-Qunused-arguments"]
SETUPS = {
    "gcc": [*GCC, "-flto-partition=1to1"],
    "gcc-g": [*GCC, "-flto-partition=1to1", "-g", "-fdevirtualize-at-ltrans"],
    "thin": CLANG,
    "thin-g": [*CLANG, "-g"],
    "cfi": [*CLANG, "-fvisibility=hidden", "-fsanitize=cfi", "-fno-sanitize-ignorelist"],
    "devirtualised": [*CLANG, "-fvisibility=hidden", "-fwhole-program-vtables"],
}
FILES = 4
ASSEMBLY = r'"jmp 2f; 1: .incbin \"data\"; 2: movzbl 1b(%%rip), %0"'
STATEMENTS = [
    "{ static volatile int probe; probe = probe + 1; }",
    'if (n > 999) printf("%d", n);',
    "{ volatile double part = n / 3.5; n += part < 0; }",
]
HEADER = """
extern "C" int printf(const char *, ...);
struct Shape { virtual int sides() const = 0; };
"""


class Program:
    def __init__(self, rng):
        self.random = rng
        self.constants = [[rng.randrange(99) for _ in range(3)] for _ in range(FILES)]
        self.lines = [0] * FILES
        self.comments = [""] * FILES
        self.has_class = [True] + [False] * (FILES - 1)
        self.includes = [False] * FILES
        self.writes = [False] * FILES
        self.extras = [""] * FILES
        self.data = 1
        self.compile_flags = ["-O2"]
        self.link_flags = set()

    def source(self, i):
        after, (a, b, c) = (i + 1) % FILES, self.constants[i]
        shape = f"struct S{i} : Shape {{ int sides() const override {{ return {c}; }} }} s{i};"
        return "\n".join([
            HEADER + "\n" * self.lines[i],
            f"extern int shared{after}; int small{after}(int), large{after}(int), sides(Shape *);",
            f"int shared{i} = {b}; static int own = {a}; {self.comments[i]}",
            shape if self.has_class[i] else "",
            f"int small{i}(int n) {{ return n + own++ + shared{after}; }}",
            f"__attribute__((noinline)) int large{i}(int n) {{ int byte = 0;",
            f'__asm__({ASSEMBLY} : "=r"(byte));' if self.includes[i] else "",
            self.extras[i],
            f"shared{after}++;" if self.writes[i] else "",
            f"n += sides(&s{i});" if self.has_class[i] else "",
            f"int (*volatile call)(int) = small{after};",
            f"return small{after}(n) * {c} + call(byte); }}",
        ])  # fmt: skip

    def write(self):
        calls = " ".join(f'printf("%d\\n", large{i}(argc));' for i in range(FILES))
        main = [HEADER, *(f"int large{i}(int);" for i in range(FILES))]
        main += ["__attribute__((noinline)) int sides(Shape *shape) { return shape->sides(); }"]
        Path("main.cc").write_text("\n".join([*main, f"int main(int argc, char **) {{ {calls} }}"]))
        for i in range(FILES):
            Path(f"f{i}.cc").write_text(self.source(i))
        Path("data").write_bytes(bytes([self.data]))

    def edit(self):
        """Returns the kind of edit."""
        i = self.random.randrange(FILES)
        kinds = [
            "constant",
            "line",
            "comment",
            "class",
            "write",
            "data",
            "flag",
            "option",
            "export",
            "statement",
            "statement",
        ]
        kind = self.random.choice(kinds)
        if kind == "constant":
            self.constants[i][self.random.randrange(3)] += 1
        elif kind == "line":
            self.lines[i] += 1
        elif kind == "comment":
            self.comments[i] += "// more"
        elif kind == "class":
            self.has_class[i or 1] ^= True
        elif kind == "write":
            self.writes[i] ^= True
        elif kind == "statement":
            self.extras[i] += self.random.choice(STATEMENTS)
        elif kind == "data":
            self.includes[i] |= not any(self.includes)
            self.data += 1
        elif kind == "flag":
            self.compile_flags = self.random.choice([["-O1"], ["-O2", "-fno-inline"], ["-Os"]])
        elif kind == "option":
            self.link_flags ^= {self.random.choice(["-O3", "-Wl,--gc-sections", "-no-pie"])}
        else:
            self.link_flags ^= {self.random.choice(["-rdynamic", f"-Wl,-u,shared{i}"])}
        return kind


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(command)}\n{done.stderr}")
    return done


def try_setup(name, linker, seed, count, seen):
    program, compiled = Program(random.Random(f"{name} {seed}")), {}
    stems = ["main", *(f"f{i}" for i in range(FILES))]
    for step in range(count + 1):
        kind = program.edit() if step else "first"
        program.write()
        driver = [*SETUPS[name], "-fno-rtti", "-fno-exceptions", *program.compile_flags]
        changed = set()
        for stem in stems:
            state = (Path(f"{stem}.cc").read_text(), driver)
            if compiled.get(stem) != state:
                run(*driver, "-c", f"{stem}.cc")
                changed.add(stem)
            compiled[stem] = state
        link = [*driver, *(f"{stem}.o" for stem in stems), *sorted(program.link_flags)]
        link += [f"-B{linker}"] if name.startswith("gcc") else [f"--ld-path={linker}/ld"]
        results = []
        shutil.rmtree("empty", ignore_errors=True)
        ways = [] if name.startswith("gcc") else ["--no-lto-cache"]
        for way in (*ways, "--lto-cache=empty", "--lto-cache=warm"):
            done = run(*link, f"-Wl,--perf,{way}", "-o", "program")
            results.append((Path("program").read_bytes(), done.stderr, run("./program").stdout))
        if len(set(results)) > 1:
            sys.exit(f"{name}, seed {seed}: the links differ after edit {step}, of a {kind}")
        seen[kind] += 1
        seen["hits"] += done.stdout.count(": cached\n")
        # Each file imports from the next.
        seen["hits on importers"] += sum(
            f"f{(i + 1) % FILES}" in changed and f"f{i}.o: cached" in done.stdout
            for i in range(FILES)
        )


def main():
    linker, seed, count = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    seen = Counter()
    for name in SETUPS:
        try_setup(name, linker, seed, count, seen)
    print(dict(seen))
    if not seen["hits"] or not seen["hits on importers"]:
        sys.exit("the cache was not put to the test")


main()
