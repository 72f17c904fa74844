"""Makes random programs, and checks that each prints the same with LTO as without.

    programs.py LD_DIR FIRST_SEED COUNT

The build without LTO is linked by GNU ld. The one with LTO is linked three times: without the
cache, into an empty cache, and from that cache. GCC and CLANG name the compilers, and TARGET their
processor. The files of a program that differs are left in a folder that is named for its seed.
"""

import difflib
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
# Position-independent assembly that reads a variable.
LOAD = {
    "x86_64": "movl {0}(%%rip), %0",
    "i386": "call 1f; 1: pop %0; movl {0}-1b(%0), %0",
    "aarch64": "adrp %x0, {0}; ldr %w0, [%x0, :lo12:{0}]",
    "armhf": "ldr %0, 1f; adr ip, 1f; ldr %0, [%0, ip]; b 2f; .balign 4; 1: .word {0} - .; 2:",
    "riscv64": "lw %0, {0}",
}[os.environ.get("TARGET", "x86_64")]
CLOBBERS = ' : : "ip"' if " ip," in LOAD else ""


@dataclass
class File:
    name: str
    compiler: str
    place: str
    base_name: str
    top: list = field(default_factory=list)
    probes: list = field(default_factory=list)

    def announcer(self, function, attribute="constructor", prefix="static "):
        body = f'printf("{self.name} {attribute} {function}\\n");'
        return f"__attribute__(({attribute})) {prefix}void {function}(void) {{ {body} }}"

    def source(self):
        lines = ["int printf(const char *, ...);", *self.top, self.announcer("start")]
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
        self.files = [
            File(f"f{i}", pick(compilers), pick(places), pick([f"f{i}.c", "unit.c"]))
            for i in range(pick([3, 4, 6]))
        ]
        self.files[0].place = "loose"
        self.own = [file for file in self.files if file.place != "shared"]
        kinds = [name for name in dir(self) if name.startswith("add_")]
        drawn = [*self.random.choices(kinds, k=8), "add_constructors", "add_constructors"]
        for number, kind in enumerate(drawn):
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

    def add_constructors(self, name):
        kind = self.random.choice(["constructor", "destructor"])
        for file in self.some(self.files, 5):
            attribute = kind + self.random.choice(["", "", "(200)", "(300)"])
            if self.random.random() < 0.7:
                file.top.append(file.announcer(name, attribute))
            else:
                file.top.append(file.announcer(f"{name}_{file.name}", attribute, ""))

    def add_constructors_that_compute(self, name):
        """The optimiser could run these as it compiles, and the result depends on their order."""
        definer, *users = self.some(self.own, 4)
        definer.top.append(f"int {name} = 1;")
        definer.top.append(f"void {name}_step(int digit) {{ {name} = {name} * 10 + digit; }}")
        definer.probes.append(name)
        for digit, file in enumerate(users):
            file.top.append(f"void {name}_step(int);")
            file.top.append(
                f"__attribute__((constructor)) static void {name}_start(void) "
                f"{{ {name}_step({digit}); }}"
            )

    def add_array_entries(self, name):
        array = self.random.choice([".preinit_array", ".init_array", ".fini_array"])
        for file in self.some(self.own, 2):
            file.top.append(file.announcer(name, "noinline"))
            where = f'__attribute__((used, section("{array}")))'
            file.top.append(f"{where} static void (*{name}_entry)(void) = {name};")

    def add_statics_in_assembly(self, name):
        for file in self.some(self.files, 3):
            value = self.random.randrange(1000)
            file.top.append(f"__attribute__((used)) static int {name} = {value};")
            file.top.append(
                f"static int read_{name}(void) {{ int r; "
                f'__asm__ volatile("{LOAD.format(name)}" : "=r"(r){CLOBBERS}); return r; }}'
            )
            file.probes.append(f"read_{name}()")

    def write(self, folder):
        for file in self.files:
            (folder / file.name).mkdir()
            (folder / file.name / file.base_name).write_text(file.source())
        called = [f for f in self.files if f.place == "loose" or self.random.random() < 0.5]
        (folder / "main").mkdir()
        (folder / "main" / "main.c").write_text(
            "".join(f"void probe_{file.name}(void);\n" for file in called)
            + "int main(void) { "
            + "".join(f"probe_{file.name}(); " for file in called)
            + "}\n"
        )
        self.main = File("main", self.random.choice(self.files).compiler, "loose", "main.c")
        self.driver = self.random.choice([[GCC], [CLANG]]) + self.random.choice([[], ["-flto"]])


def run(folder, commands):
    """Returns whether all succeed, and what the last prints or the error that stopped them."""
    for command in commands:
        with (folder / "commands").open("a") as log:
            print(*command, file=log)
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if result.returncode:
            return False, f"{command[0]} failed with {result.returncode}: {result.stderr}"
    return True, result.stdout


def compile_files(program, folder, with_lto):
    """Each is compiled in its own folder, so that some have the very same path."""
    commands = []
    for file in [program.main, *program.files]:
        compiler, lto = COMPILERS[file.compiler]
        flags = ["-O2", "-fPIC", "-fcommon", "-w", *(lto if with_lto else [])]
        files = ["-c", file.base_name, "-o", f"../{folder.name}/{file.name}.o"]
        commands.append(["env", "-C", f"../{file.name}", *compiler, *flags, *files])
    folder.mkdir()
    return run(folder, commands)


def link_and_run(program, folder, linker):
    objects = {"loose": [], "a": [], "b": [], "shared": []}
    for file in [program.main, *program.files]:
        objects[file.place].append(f"{file.name}.o")
    libraries = [f"lib{name}.a" for name in "ab" if objects[name]]
    commands = [["ar", "rcs", library, *objects[library[3]]] for library in libraries]
    if objects["shared"]:
        commands.append([*linker, "-shared", *objects["shared"], "-o", "libs.so"])
        libraries.append("./libs.so")
    options = [f"-Wl,{option}" for option in program.options]
    commands.append(
        [*linker, *options, *objects["loose"], "-Wl,-(", *libraries, "-Wl,-)", "-o", "prog"]
    )
    return run(folder, [*commands, ["./prog"]])


def find_difference(program, folder, ld_dir, expected):
    compiles, errors = compile_files(program, folder, with_lto=True)
    if not compiles:
        return [errors]
    cache = ["-Wl,--lto-cache=cache"]
    for name, options in [("no cache", []), ("empty cache", cache), ("full cache", cache)]:
        actual = link_and_run(program, folder, [*program.driver, "-O2", f"-B{ld_dir}", *options])[1]
        if actual != expected:
            lines = expected.splitlines(), actual.splitlines()
            return list(difflib.unified_diff(*lines, "no LTO", name, lineterm="", n=1))
    return []


def main():
    ld_dir, first, count = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    used, compared, differing = Counter(), 0, 0
    for seed in range(first, first + count):
        program, folder = Program(seed), Path(f"seed{seed}")
        folder.mkdir()
        program.write(folder)
        plain, gnu_ld = folder / "plain", [program.driver[0], "-fuse-ld=bfd"]
        links = compile_files(program, plain, with_lto=False)[0]
        if links:
            links, expected = link_and_run(program, plain, gnu_ld)
        if links and (lines := find_difference(program, folder / "lto", ld_dir, expected)):
            print(f"seed {seed} differs:", *lines[:12], sep="\n  ")
            differing += 1
            continue
        shutil.rmtree(folder)
        if links:
            compared += 1
            used += program.used + Counter(f"{f.compiler} in {f.place}" for f in program.files)
    print(f"{compared} of {count} programs agree, with", dict(sorted(used.items())))
    sys.exit(differing > 0 or compared < count / 2)


main()
