"""Makes random linker scripts and objects, and checks that weld lays them out as GNU ld does.

    generate.py WELD FIRST_SEED COUNT

It compares the address, load address and size of each section, the value of each symbol, and the
loaded bytes. The files of a case that differs are left in a folder that is named for its seed.
For Arm, some labels are Thumb functions, and some code has entries in .ARM.exidx.
"""

import random
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

IS_ARM = b"armelf" in subprocess.check_output(["ld.bfd", "-V"])
# After 2.40, GNU ld lets a small SUBALIGN lower the output section's alignment too. weld does not.
# Thumb code must stay at even addresses.
LEAST_SUBALIGN = 1 + IS_ARM if b" 2.40" in subprocess.check_output(["ld.bfd", "-v"]) else 64

KINDS = {"text": '"ax"', "rodata": '"a"', "data": '"aw"', "bss": '"aw", %nobits'}
SORTS = [
    "SORT(%s)",
    "SORT_BY_ALIGNMENT(%s)",
    "SORT_BY_NAME(SORT_BY_ALIGNMENT(%s))",
    "SORT_BY_ALIGNMENT(SORT_BY_NAME(%s))",
    "SORT_NONE(%s)",
]
# An entry is one of two that a neighbour may repeat, one that stops the unwinder, or one that
# refers to .ARM.extab.
UNWINDING = [".save {r4, lr}", ".pad #8", ".cantunwind", ".personalityindex 1; .handlerdata"]


class Case:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.used = Counter()
        self.labels = []
        self.orphans = set()
        self.symbols = []
        self.unwinds = IS_ARM and self.maybe(0.6, "unwind tables")
        self.objects = {f"{name}.o": self.make_object(name) for name in "cab"}
        self.kinds = [kind for kind in KINDS if kind == "text" or self.random.random() < 0.85]
        self.has_regions = self.maybe(0.45, "regions")
        self.has_segments = self.maybe(0.3, "PHDRS")
        self.outputs = [self.random.choice([f".{kind}", f".my_{kind}"]) for kind in self.kinds]
        self.script = self.make_script()

    def maybe(self, chance, feature):
        happens = self.random.random() < chance
        self.used[feature] += happens
        return happens

    def power(self):
        return self.random.choice([1, 2, 4, 8, 16, 64])

    def make_object(self, name):
        lines = []
        for kind, flags in KINDS.items():
            names = [f".{kind}.{n}" for n in self.random.sample("pqrs", self.random.randint(1, 3))]
            if self.maybe(0.15, "orphans"):
                names.append(f"odd_{kind}{self.random.randrange(2)}")
                self.orphans.add(names[-1])
            for section in names:
                label = f"{name}{section.replace('.', '_')}"
                byte = 0 if kind == "bss" else self.random.randrange(1, 256)
                lines.append(f".section {section}, {flags}; .balign {self.power()}")
                text = f".globl {label}; {label}: .fill {self.random.randint(1, 40)}, 1, {byte}"
                lines.append(self.arm_function(text) if IS_ARM and kind == "text" else text)
                self.labels.append(label)
        return "\n".join([*lines, ""])

    def arm_function(self, text):
        if self.maybe(0.5, "Thumb functions"):
            text = f".thumb_func; {text}"
        if self.unwinds and self.random.random() < 0.7:
            text = f".fnstart; {text}; {self.random.choice(UNWINDING)}; .fnend"
        return f".balign 2; {text}"

    def operand(self):
        pick = self.random.choice
        choices = [
            ".",
            str(self.random.randrange(200)),
            f"ALIGN({self.power()})",
            pick(self.labels),
        ]
        choices += [f"{pick(['ADDR', 'SIZEOF', 'LOADADDR', 'ALIGNOF'])}({pick(self.outputs)})"]
        choices += self.symbols[-3:]
        if self.has_regions:
            choices.append(pick(["ORIGIN(ram)", "LENGTH(rom)"]))
        return "the_end" if self.maybe(0.08, "forward references") else pick(choices)

    def expression(self, depth=2):
        if not depth or self.random.random() < 0.35:
            return self.operand()
        a, b = self.expression(depth - 1), self.expression(depth - 1)
        forms = [f"({a} {operator} {b})" for operator in ["+", "-", "+", "-", "&", "|", "<", "=="]]
        forms += [f"MAX({a}, {b})", f"MIN({a}, {b})", f"ABSOLUTE({a})", f"ALIGN({a}, 8)"]
        forms += [f"({a} / 4)", f"({a} >> 1)", f"(DEFINED(s1) ? {a} : {b})"]
        return self.random.choice(forms)

    def assignment(self):
        text = f"s{len(self.symbols)} = {self.expression()};"
        self.symbols.append(f"s{len(self.symbols)}")
        return text

    def move(self):
        return self.random.choice([f". = ALIGN({self.power()});", f". += {self.power() + 1};"])

    def rule(self, pattern):
        if self.maybe(0.3, "sorting"):
            return f"*({self.random.choice(SORTS) % pattern})"
        if self.maybe(0.2, "file patterns"):
            return self.random.choice([f"a.o({pattern})", f"*(EXCLUDE_FILE(*b.o) {pattern})"])
        return f"{'SORT(*)' if self.maybe(0.1, 'sorting') else '*'}({pattern})"

    def body(self, kind):
        parts = [self.rule(f".{kind}.{self.random.choice(['p', '[qr]', '*'])}") for _ in range(2)]
        parts += [self.assignment for _ in range(self.random.randrange(3))]
        if self.maybe(0.4, "moves"):
            parts.append(self.move())
        if kind != "bss" and self.maybe(0.25, "data"):
            parts.append(
                lambda: f"{self.random.choice(['BYTE', 'SHORT', 'LONG'])}({self.operand()})"
            )
        if kind != "bss" and self.maybe(0.1, "fills"):
            parts.append("FILL(0x1234);")
        self.random.shuffle(parts)
        parts.append(f"*(.{kind} .{kind}.*)")
        return " ".join(part() if callable(part) else part for part in parts)

    def output(self, kind, name, previous):
        address = head = tail = ""
        is_writable = kind in ("data", "bss")
        if not self.has_regions and self.maybe(0.2, "addresses"):
            address = self.random.choice(["ALIGN(256)", "ALIGN(4096)", ". + 0x1003"])
        if kind == "bss" and self.maybe(0.3, "NOLOAD"):
            address += " (NOLOAD)"
        if self.has_regions:
            tail = "> ram" if is_writable else "> rom"
            tail = "" if self.maybe(0.15, "region attributes") else tail
            if kind == "data" and tail and self.maybe(0.7, "AT>"):
                tail += " AT> rom"
        elif previous and self.maybe(0.2, "AT()"):
            head = f"AT(LOADADDR({previous}) + SIZEOF({previous}) + 0x2000)"
        if self.maybe(0.2, "ALIGN"):
            head += f" ALIGN({self.power()})"
        if self.maybe(0.1, "SUBALIGN"):
            head += f" SUBALIGN({max(self.power(), LEAST_SUBALIGN)})"
        if self.has_segments:
            tail += f" :{kind}"
        fill = " =0xc3d4e5" if kind == "text" else ""
        return f"{name} {address} : {head} {{ {self.body(kind)} }} {tail}{fill}"

    def unwind_tables(self):
        """As orphans, the entries would be one table in weld, and several in GNU ld."""
        region = "> rom" * self.has_regions
        return [
            "__aeabi_unwind_cpp_pr0 = 0; __aeabi_unwind_cpp_pr1 = 0;",
            f".ARM.extab : {{ *(.ARM.extab*) }} {region}",
            f".ARM.exidx : {{ {self.assignment()} *(.ARM.exidx*) {self.assignment()} }} {region}",
        ]

    def make_script(self):
        lines = ["ENTRY(the_end)"]
        if self.has_regions:
            lines.append(
                "MEMORY { rom (rx) : o = 0x10000, l = 64K  ram (w) : o = 0x80000, l = 64K }"
            )
        if self.has_segments:
            lines.append(f"PHDRS {{ {' '.join(f'{kind} PT_LOAD;' for kind in self.kinds)} }}")
        lines += ["SECTIONS {", ". = 0x40000;"]
        for kind, name, previous in zip(
            self.kinds, self.outputs, [None, *self.outputs], strict=False
        ):
            lines.append(self.output(kind, name, previous))
            if self.unwinds and kind == "text":
                lines += self.unwind_tables()
            if self.maybe(0.15, "sections without inputs"):
                contents = self.random.choice(
                    ["", ". += 24;", "*(none)", self.assignment, "LONG(7)"]
                )
                contents = contents() if callable(contents) else contents
                region = f"> {'ram' if kind in ('data', 'bss') else 'rom'}" * self.has_regions
                lines.append(f".after_{kind} : ALIGN({self.power()}) {{ {contents} }} {region}")
            for _ in range(self.random.randrange(3)):
                lines.append(self.move() if self.random.random() < 0.4 else self.assignment())
        # GNU ld lets its own empty tables align the load addresses of the sections after them,
        # and for Arm its empty sections for veneers change the order of orphans.
        unwanted = ".note* .comment .*got* .*plt .rel* .glue_7* .vfp11_veneer .v4_bx"
        lines += ["the_end = .;", f"/DISCARD/ : {{ *({unwanted}) }}", "}"]
        loads = [
            f"load_{name[1:]} = LOADADDR({name});"
            for name in [*self.outputs, *sorted(self.orphans)]
        ]
        return "\n".join([*lines, *loads, ""])


def run(folder, *command, text=None):
    return subprocess.run(
        command, cwd=folder, input=text, capture_output=True, text=True, check=False
    )


def describe(folder, linker, objects, name):
    """Returns a set of facts about the output, or the linker's error."""
    result = run(folder, linker, "-T", "script", *objects, "-o", name)
    if result.returncode or "backwards" in result.stderr:
        return result.stderr
    rows = [line.split() for line in run(folder, "objdump", "-hw", name).stdout.splitlines()[5:]]
    facts = {" ".join(row[1:4]) for row in rows if int(row[2], 16)}
    # Unlike nm, readelf shows the Thumb bit.
    for row in map(str.split, run(folder, "readelf", "-sW", name).stdout.splitlines()[3:]):
        if len(row) == 8 and row[3] not in ("SECTION", "FILE") and not row[7].startswith("$"):
            facts.add(f"{row[7]} = {row[1]}")
    for row in rows:
        # Gaps in code hold instructions that do nothing, and the linkers choose different ones.
        if "CONTENTS," in row and ("CODE" not in row or row[1] in (".text", ".my_text")):
            facts.update(run(folder, "objdump", "-s", "-j", row[1], name).stdout.splitlines()[4:])
    return facts


def main():
    weld, first, count = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    used, compared, differing = Counter(), 0, 0
    for seed in range(first, first + count):
        case, folder = Case(seed), Path(f"seed{seed}")
        folder.mkdir()
        (folder / "script").write_text(case.script)
        for name, source in case.objects.items():
            run(folder, "as", "-o", name, text=source)
        expected = describe(folder, "ld.bfd", case.objects, "theirs")
        actual = describe(folder, weld, case.objects, "ours")
        if isinstance(expected, set) and actual != expected:
            print(
                f"seed {seed}:",
                actual if isinstance(actual, str) else sorted(actual ^ expected)[-4:],
            )
            differing += 1
            continue
        shutil.rmtree(folder)
        if isinstance(expected, set):
            compared += 1
            used += case.used
    print(f"{compared} of {count} cases agree, and {differing} differ. They used", dict(used))
    sys.exit(differing > 0 or compared < count / 2)


main()
