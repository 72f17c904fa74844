"""Edits a random program again and again, and links it with a working set after each edit.

    edits.py LD_DIR SEED COUNT

COUNT edits are made under each of several ways to compile. GCC and CLANG name the compilers.
"""

import os
import random
import re
import subprocess
import sys
from collections import Counter
from contextlib import chdir
from dataclasses import dataclass, field
from pathlib import Path

GCC = [os.environ.get("GCC", "gcc"), "-flto"]
CLANG = [os.environ.get("CLANG", "clang"), "-Qunused-arguments"]
SETUPS = {
    "gcc-c": [*GCC, "-flto-partition=1to1"],
    "gcc-c++": [*GCC, "-fvisibility-inlines-hidden"],
    "unpartitioned-c++": [*GCC, "-flto-partition=none", "-rdynamic"],
    "full-c++": [*CLANG, "-flto"],
    "thin-c": [*CLANG, "-flto=thin"],
}
FLAGS = [["-O2"], ["-O1"], ["-O3", "-fPIC"], ["-Os", "-ffunction-sections", "-Wl,--gc-sections"]]

COMMON = """
#ifdef __cplusplus
extern "C"
#endif
int printf(const char *, ...);
extern volatile int running;
int reached(void);
"""
# The static, the function's address and the class must each be one thing in the whole program.
SHARED_CXX = """
template <int N> __attribute__((noinline)) unsigned counted(unsigned x) {
  static unsigned calls; return x + N * ++calls; }
inline unsigned marked(unsigned x) { return x + 1; }
extern unsigned (*volatile known)(unsigned);
struct Error { unsigned code; Error(unsigned c) : code(c) {} virtual ~Error() {} };
"""
CXX_STATEMENTS = [
    "x = counted<1>(x);",
    "x = counted<2>(x);",
    "x += known == marked;",
    "x = marked(x);",
    "try { if (x) throw Error(x); } catch (const Error &error) { x += error.code; }",
]


@dataclass(eq=False)
class Function:
    number: int  # It calls only functions with lower numbers.
    constant: int
    parameters: int = 1
    is_run: bool = True  # Its file's entry calls it. Otherwise it may be dead code.
    calls: list = field(default_factory=list)
    statements: list = field(default_factory=list)

    def head(self):
        more = "".join(f", unsigned p{i}" for i in range(1, self.parameters))
        return f"unsigned f{self.number}(unsigned x{more})"

    def call(self, callee=None):
        return f"{callee or f'f{self.number}'}({', '.join(['x', '3', '5'][: self.parameters])})"

    def call_through_pointer(self):
        """This runs a copy that is not inlined. GCC's LTO marks no statements in the others."""
        pointer = f"__typeof__(&f{self.number}) volatile pointer = f{self.number};"
        return f"{{ {pointer} x += {self.call('pointer')}; }}"


@dataclass(eq=False)
class File:
    number: int
    constant: int
    header: int
    functions: list = field(default_factory=list)
    blank_lines: int = 0


class Program:
    def __init__(self, rng, is_cxx):
        self.random, self.is_cxx = rng, is_cxx
        self.suffix = "cc" if is_cxx else "c"
        self.last_number = 0
        self.files, self.recent = [], []
        self.headers = [3, 5, 7]
        self.flags = FLAGS[0]
        self.edited = None
        for _ in range(8):
            self.add_file()
        self.recent = self.files[:2]

    def next_number(self):
        self.last_number += 1
        return self.last_number

    def functions(self):
        return [function for file in self.files for function in file.functions]

    def add_function(self, file, is_run=True):
        function = Function(self.next_number(), self.random.randrange(99), is_run=is_run)
        file.functions.append(function)
        self.add_call(function)
        self.change_statements(function)

    def add_file(self):
        header = self.random.choice([0, 0, 0, 1, 2])
        self.files.append(File(self.next_number(), self.random.randrange(99), header))
        for is_run in (True, True, False):
            self.add_function(self.files[-1], is_run)

    def add_call(self, function):
        earlier = [other for other in self.functions() if other.number < function.number]
        if earlier and len(function.calls) < 2:
            function.calls.append(self.random.choice(earlier))

    def change_statements(self, function):
        if self.is_cxx:
            function.statements = self.random.sample(CXX_STATEMENTS, self.random.randrange(3))

    def forget(self, functions):
        for function in self.functions():
            function.calls = [callee for callee in function.calls if callee not in functions]

    def pick_file(self):
        """As people do, this mostly stays with the same two files."""
        self.recent = [file for file in self.recent if file in self.files]
        if not self.recent or self.random.random() < 0.15:
            self.recent = [*self.recent[-1:], self.random.choice(self.files)]
        return self.random.choice(self.recent)

    def edit(self):
        """Returns the kind of edit."""
        file = self.pick_file()
        function = file.functions[0]
        if self.random.random() < 0.5:
            function = self.random.choice([each for each in file.functions if each.is_run])
        self.edited = (file, function)
        function.constant += 1
        file.blank_lines = self.random.randrange(4)
        kinds = {
            "body": lambda: None,
            "call": lambda: self.add_call(function),
            "dropped call": function.calls.clear,
            "inline functions": lambda: self.change_statements(function),
            "signature": lambda: setattr(function, "parameters", function.parameters % 3 + 1),
            "new function": lambda: self.add_function(file),
            "deleted function": lambda: self.delete_function(file, function),
            "new file": self.add_file,
            "deleted file": lambda: self.delete_file(file),
            "header": self.change_header,
            "constant": lambda: setattr(file, "constant", file.constant + 1),
            "flags": lambda: setattr(self, "flags", self.random.choice(FLAGS)),
        }
        kind = self.random.choice(["body", "body", "call", *kinds])
        kinds[kind]()
        return kind

    def delete_function(self, file, spared):
        doomed = [each for each in file.functions[1:] if each is not spared][:1]
        file.functions = [each for each in file.functions if each not in doomed]
        self.forget(doomed)

    def delete_file(self, spared):
        doomed = self.random.choice([file for file in self.files if file is not spared])
        if len(self.files) > 5:
            self.files.remove(doomed)
            self.forget(doomed.functions)

    def change_header(self):
        self.headers[self.random.randrange(len(self.headers))] += 2

    def function_text(self, file, function):
        parameters = "".join(f" + p{i}" for i in range(1, function.parameters))
        return "\n".join([
            *(f"{callee.head()};" for callee in function.calls),
            f"{function.head()} {{",
            f"  running = {function.number};",
            f"  x += reached() + {function.constant}; /* f{function.number} */",
            *function.statements,
            *(f"  x += {callee.call()};" for callee in function.calls),
            f"  return scaled(x){parameters} + own{file.number}++; }}",
        ])  # fmt: skip

    def file_text(self, file):
        """Another file's constant and its variable that is never written can both be folded."""
        n, before = file.number, self.files[self.files.index(file) - 1].number
        calls = "".join(each.call_through_pointer() for each in file.functions if each.is_run)
        result = f"x * constant{before} + fixed{before}"
        return "\n".join([
            f'#include "h{file.header}.h"' + "\n" * file.blank_lines,
            f"extern const unsigned constant{n}, constant{before}; extern unsigned fixed{before};",
            f"const unsigned constant{n} = {file.constant}; unsigned fixed{n} = {file.constant};",
            f"static unsigned own{n};",
            f'__attribute__((constructor)) static void start{n}(void) {{ printf("{n} "); }}',
            *(self.function_text(file, function) for function in file.functions),
            f"unsigned run{n}(unsigned x) {{{calls} return {result}; }}",
        ])  # fmt: skip

    def header_text(self, number):
        name, storage = f"scaled{number}", "inline" if self.is_cxx else "static inline"
        function = f"{storage} unsigned {name}(unsigned x) {{ return x * {self.headers[number]}; }}"
        return f"{COMMON}{SHARED_CXX * self.is_cxx}{function}\n#define scaled {name}\n"

    def texts(self):
        """Returns each source, and the header that it includes."""
        numbers = [file.number for file in self.files]
        main = "\n".join([
            '#include "h0.h"\nvolatile int running;',
            "__attribute__((noinline)) int reached(void) { return running; }",
            "unsigned (*volatile known)(unsigned) = marked;" * self.is_cxx,
            *(f"unsigned run{n}(unsigned);" for n in numbers),
            "int main(int count, char **words) {",
            *(f'printf("%u\\n", run{n}(count));' for n in numbers),
            "return 0; }",
        ])  # fmt: skip
        texts = {f"s{file.number}": (self.file_text(file), file.header) for file in self.files}
        return {**texts, "main": (main, 0)}

    def edited_line(self):
        file, function = self.edited
        before = self.file_text(file).partition(f"/* f{function.number} */")[0]
        return f"s{file.number}.{self.suffix}:{before.count(chr(10)) + 1}"


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"in {Path.cwd().name}: {' '.join(command)}\n{done.stderr}")
    return done.stdout


def compile_changes(program, driver, compiled):
    """Compiles with and without LTO, as make would. Returns the stems of the files that changed."""
    changed = []
    for stem, (text, number) in program.texts().items():
        state = (text, program.header_text(number), program.flags)
        if compiled.get(stem) != state:
            source = f"{stem}.{program.suffix}"
            Path(source).write_text(text)
            Path(f"h{number}.h").write_text(program.header_text(number))
            run(*driver, "-c", source)
            run(*driver, "-fno-lto", "-g0", "-c", source, "-o", f"{stem}.plain.o")
            compiled[stem] = state
            changed.append(stem)
    return changed


def check_link(program, driver, linker):
    """Returns what --perf says."""
    stems, libraries = list(program.texts()), ["-lstdc++"] * program.is_cxx
    weld = f"-B{linker}" if driver[0] == GCC[0] else f"--ld-path={linker}/ld"
    options = "-Wl,--perf,--lto-cache=cache,--lto-working-set"
    work = run(*driver, weld, options, *(f"{stem}.o" for stem in stems), *libraries, "-o", "prog")
    run(*driver, "-fno-lto", *(f"{stem}.plain.o" for stem in stems), *libraries, "-o", "plain")
    if run("./prog") != run("./plain"):
        sys.exit(f"{Path.cwd().name}: the program differs from its build without LTO\n{work}")
    if program.edited:
        line = program.edited_line()
        said = run("gdb", "-batch", "-nx", "-ex", f"break {line}", "-ex", "run", "prog")
        if not re.search(rf"Breakpoint 1\S*, .* at (\./)?{line}\n", said):
            sys.exit(f"{Path.cwd().name}: gdb did not find {line}\n{said}\n{work}")
    return work


def try_setup(name, linker, seed, count, seen):
    program = Program(random.Random(f"{name} {seed}"), name.endswith("c++"))
    compiled, members = {}, []
    for step in range(count + 1):
        kind = program.edit() if step else "first"
        driver = [*SETUPS[name], "-gdwarf-4", *program.flags]
        changed = compile_changes(program, driver, compiled)
        work = check_link(program, driver, linker)
        is_hit = bool(re.search(r" more: cached", work))
        if kind == "body" and set(changed) <= set(members) and not is_hit:
            sys.exit(f"{name}: edit {step} cost a whole link\n{work}")
        members = re.findall(r"(\w+)\.o", work.partition("LTO working set:")[2].partition("\n")[0])
        seen[kind] += 1
        seen["hits" if is_hit and members else "misses" if members else "exact"] += 1


def main():
    linker, seed, count = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    seen = Counter()
    for name in SETUPS:
        Path(name).mkdir()
        with chdir(name):
            try_setup(name, linker, seed, count, seen)
    print(dict(seen))
    if not seen["hits"] or not seen["misses"] or seen["exact"] <= len(SETUPS):
        sys.exit("the working set was not put to the test")


main()
