"""Makes random programs, and checks that each prints the same with LTO as without.

    programs.py LD_DIR FIRST_SEED COUNT

The build without LTO is linked by GNU ld. GCC and CLANG name the compilers. The files of a
program that differs are left in a folder that is named for its seed.
"""

import os
import random
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

GCC = os.environ.get("GCC", "gcc")
CLANG = os.environ.get("CLANG", "clang")
COMPILERS = {
    "native": ([GCC], []),
    "gcc": ([GCC], ["-flto"]),
    "gcc-fat": ([GCC], ["-flto", "-ffat-lto-objects"]),
    "llvm": ([CLANG, "-fsemantic-interposition"], ["-flto"]),
    "llvm-thin": ([CLANG, "-fsemantic-interposition"], ["-flto=thin"]),
}
WEAK = "__attribute__((weak)) "
HIDDEN = '__attribute__((visibility("hidden"))) '


@dataclass
class File:
    name: str
    compiler: str
    place: str
    top: list = field(default_factory=list)
    probes: list = field(default_factory=list)

    def source(self):
        lines = ["int printf(const char *, ...);", "extern unsigned started;", *self.top]
        bit = 1 << int(self.name[1:])
        lines.append(
            f"__attribute__((constructor)) static void start(void) {{ started |= {bit}; }}"
        )
        prints = "".join(f'printf("{self.name} {p} = %d\\n", (int)({p})); ' for p in self.probes)
        return "\n".join([*lines, f"void probe_{self.name}(void) {{ {prints}}}", ""])


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.used = Counter()
        self.options = []
        pick = self.random.choice
        compilers = ["native", *self.random.sample(list(COMPILERS)[1:], 2)]
        places = ["loose", "loose", "loose", "a", "a", "b", "shared"]
        self.files = [File(f"f{i}", pick(compilers), pick(places)) for i in range(pick([3, 4, 6]))]
        self.files[0].place = "loose"
        self.own = [file for file in self.files if file.place != "shared"]
        kinds = [name for name in dir(self) if name.startswith("add_")]
        for number in range(8):
            kind = pick(kinds)
            self.used[kind[4:]] += 1
            getattr(self, kind)(f"s{number}")
        for option in ["--gc-sections", "--as-needed", "-E", "--exclude-libs=ALL"]:
            if self.random.random() < 0.3:
                self.options.append(option)

    def some(self, files, most):
        return self.random.sample(files, self.random.randint(1, min(most, len(files))))

    def define(self, file, name, prefix=""):
        file.top.append(f"{prefix}int {name}(void) {{ return {self.random.randrange(1000)}; }}")

    def call(self, files, name):
        for file in self.some(files, 3):
            file.top.append(f"int {name}(void);")
            file.probes.append(f"{name}()")

    def add_function(self, name):
        self.define(self.random.choice(self.files), name)
        self.call(self.files, name)

    def add_weak_functions(self, name):
        for i, file in enumerate(self.some(self.files, 3)):
            self.define(file, name, WEAK if i or self.random.random() < 0.5 else "")
        self.call(self.files, name)

    def add_interposed_function(self, name):
        self.define(self.random.choice(self.own), name)
        for file in [file for file in self.files if file.place == "shared"][:1]:
            self.define(file, name)
        self.call(self.files, name)

    def add_hidden_function(self, name):
        self.define(self.random.choice(self.own), name, HIDDEN)
        self.call(self.own, name)

    def add_weak_reference(self, name):
        definer, *users = self.some(self.files, 3)
        if self.random.random() < 0.6:
            self.define(definer, name)
        for file in users:
            file.top.append(f"{WEAK}int {name}(void);")
            file.probes.append(f"{name} ? {name}() : -1")

    def add_weak_variables(self, name):
        for i, file in enumerate(self.some(self.files, 3)):
            prefix = WEAK if i or self.random.random() < 0.5 else ""
            file.top.append(f"{prefix}int {name} = {self.random.randrange(1000)};")
            file.probes.append(f"{name}++")

    def add_thread_local(self, name):
        for i, file in enumerate(self.some(self.files, 3)):
            file.top.append(f"extern __thread int {name};" if i else f"__thread int {name} = 5;")
            file.probes.append(f"{name}++")

    def add_common(self, name):
        for file in self.some(self.own, 3):
            size, align = self.random.choice([1, 9, 700]), self.random.choice([4, 64])
            file.top.append(f"int {name}[{size}] __attribute__((aligned({align})));")
            file.top.append(f"int *volatile {name}_in_{file.name} = {name};")
            pointer = f"{name}_in_{file.name}"
            file.probes += [
                f"{name}[0]++",
                f"{pointer}[{size - 1}]++",
                f"(long){pointer} & {align - 1}",
            ]

    def add_wrapped_function(self, name):
        self.define(self.random.choice(self.files), name)
        wrapper = self.random.choice([file for file in self.own if file.place == "loose"])
        wrapper.top.append(f"int __real_{name}(void);")
        wrapper.top.append(f"int __wrap_{name}(void) {{ return 5000 + __real_{name}(); }}")
        self.call(self.files, name)
        self.options.append(f"--wrap={name}")

    def add_defined_alias(self, name):
        self.define(self.random.choice(self.own), f"{name}_target")
        self.call(self.own, name)
        self.options.append(f"--defsym={name}={name}_target")

    def add_forced_member(self, name):
        self.define(self.random.choice(self.own), name)
        self.options.append(f"--undefined={name}")

    def add_table(self, name):
        for file in self.some(self.own, 3):
            where = f'__attribute__((used, section("{name}")))'
            file.top.append(f"{where} static int {name}_entry = 1;")
        file.top.append(f"extern int __start_{name}[], __stop_{name}[];")
        file.probes.append(f"__stop_{name} - __start_{name}")

    def write(self, folder):
        for file in self.files:
            (folder / f"{file.name}.c").write_text(file.source())
        called = [f for f in self.files if f.place == "loose" or self.random.random() < 0.5]
        (folder / "main.c").write_text(
            "int printf(const char *, ...); unsigned started;\n"
            + "".join(f"void probe_{file.name}(void);\n" for file in called)
            + "int main(void) { "
            + "".join(f"probe_{file.name}(); " for file in called)
            + 'printf("started %x\\n", started); }\n'
        )
        self.main = File("main", self.random.choice(self.files).compiler, "loose")
        self.driver = self.random.choice([[GCC], [CLANG]]) + self.random.choice([[], ["-flto"]])


def run(folder, *command):
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def build(program, folder, ld_dir):
    """Returns what the program prints, or the error that stopped its build."""
    objects = {"loose": [], "a": [], "b": [], "shared": []}
    commands = []
    for file in [program.main, *program.files]:
        compiler, lto = COMPILERS[file.compiler]
        flags = ["-O2", "-fPIC", "-fcommon", "-w", *(lto if ld_dir else [])]
        commands.append([*compiler, *flags, "-c", f"../{file.name}.c"])
        objects[file.place].append(f"{file.name}.o")
    link = (
        [*program.driver, "-O2", f"-B{ld_dir}"] if ld_dir else [program.driver[0], "-fuse-ld=bfd"]
    )
    libraries = [f"lib{name}.a" for name in "ab" if objects[name]]
    commands += [["ar", "rcs", library, *objects[library[3]]] for library in libraries]
    if objects["shared"]:
        commands.append([*link, "-shared", *objects["shared"], "-o", "libs.so"])
        libraries.append("./libs.so")
    options = [f"-Wl,{option}" for option in program.options]
    commands.append(
        [*link, *options, *objects["loose"], "-Wl,-(", *libraries, "-Wl,-)", "-o", "prog"]
    )

    folder.mkdir()
    (folder / "commands").write_text("".join(" ".join(command) + "\n" for command in commands))
    for command in [*commands, ["./prog"]]:
        result = run(folder, *command)
        if result.returncode:
            return False, f"{command[0]} failed with {result.returncode}: {result.stderr}"
    return True, result.stdout


def main():
    ld_dir, first, count = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    used, compared, differing = Counter(), 0, 0
    for seed in range(first, first + count):
        program, folder = Program(seed), Path(f"seed{seed}")
        folder.mkdir()
        program.write(folder)
        links, expected = build(program, folder / "plain", None)
        actual = build(program, folder / "lto", ld_dir)[1] if links else expected
        if actual != expected:
            lines = set(actual.splitlines()) ^ set(expected.splitlines())
            print(f"seed {seed} differs:", *sorted(lines)[:6], sep="\n  ")
            differing += 1
            continue
        shutil.rmtree(folder)
        if links:
            compared += 1
            used += program.used + Counter(f"{f.compiler} in {f.place}" for f in program.files)
    print(f"{compared} of {count} programs agree, with", dict(sorted(used.items())))
    sys.exit(differing > 0 or compared < count / 2)


main()
