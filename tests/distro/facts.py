"""What a loader or another tool can see in a linker's output, as a table of facts.

Each fact has a subject, such as "export f@@V1", and a description, such as "FUNC GLOBAL DEFAULT".
Addresses are left out, or given as the names of what is there, since two linkers may lay a file out
differently and both be right. GNU readelf does the reading.
"""

import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

Fact = tuple[str, str]


@dataclass
class Section:
    name: str
    type: str
    address: int
    offset: int
    size: int
    flags: str
    align: int


@dataclass
class Segment:
    type: str
    address: int
    size: int
    flags: str
    align: int

    def holds(self, section: Section) -> bool:
        return self.address <= section.address <= self.address + self.size - section.size


@dataclass
class Symbol:
    value: int
    size: int
    type: str
    binding: str
    visibility: str
    section: str
    name: str


@dataclass
class Relocation:
    table: str
    address: int
    type: str
    symbol: str
    addend: int | None


HEX = r" +(?:0x)?([0-9a-f]+)"
SECTION = re.compile(rf"^  \[ *(\d+)\] (\S+) +(\S+){HEX * 4} +(\D*?) *\d+ +\d+ +(\d+)$", re.M)
SEGMENT = re.compile(rf"^  (\S+){HEX * 5} ([RWE ]{{3}}){HEX}$", re.M)
SYMBOL = re.compile(
    rf"^ +\d+:{HEX} +(\w+) (\w+|<.*?>: \d+) +(\w+|<.*?>: \d+) +(\w+) .*?(\w+) (\S*)", re.M
)
RELOCATION = re.compile(
    r"^([0-9a-f]+) +\w+ +R_(\w+) *(?:\S+ +([^\s+-]\S*))?(?: ?([+-]?) ?(\w+))? *$", re.M
)


class Output:
    """An ELF file, as readelf prints it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        options = ["-W", "-h", "-l", "-S", "-g", "-d", "-n", "-V", "-s", "-r"]
        run = subprocess.run(["readelf", *options, path], capture_output=True, env={"LC_ALL": "C"})
        self.text = run.stdout.decode("latin-1")
        self.complaints = run.stderr.decode("latin-1").splitlines()
        self.is_relocatable = self.header("Type").startswith("REL")
        self.sections = {
            number: Section(
                name, kind, int(at, 16), int(offset, 16), int(size, 16), flags, int(align)
            )
            for number, name, kind, at, offset, size, _, flags, align in SECTION.findall(self.text)
        }
        self.segments = [
            Segment(kind, int(address, 16), int(size, 16), flags.replace(" ", ""), int(align, 16))
            for kind, _, address, _, _, size, flags, align in SEGMENT.findall(self.text)
        ]
        self.dynsym = self.read_symbols(".dynsym")
        self.symtab = self.read_symbols(".symtab")
        self.relocations = [
            Relocation(table, int(at, 16), kind, symbol, int(sign + addend, 16) if addend else None)
            for table, lines in self.parts(r"Relocation section '(.*?)'")
            for at, kind, symbol, sign, addend in RELOCATION.findall(lines)
        ]

    def header(self, field: str) -> str:
        found = re.search(rf"^  {field}: +(.*)", self.text, re.M)
        return found[1] if found else ""

    def parts(self, title: str) -> list[tuple[str, str]]:
        """Finds the paragraphs whose title matches, which has one group."""
        return re.findall(rf"^{title}.*\n((?:.+\n)*)", self.text, re.M)

    def read_symbols(self, table: str) -> list[Symbol]:
        return [
            Symbol(int(value, 16), int(size, 0), kind, binding, visibility, section, name)
            for _, lines in self.parts(f"Symbol table '({table})'")
            for value, size, kind, binding, visibility, section, name in SYMBOL.findall(lines)
            if name and kind not in ("SECTION", "FILE")
        ]

    def permissions(self, section: Section) -> str:
        """Says how the section is mapped once the loader has finished."""
        if self.is_relocatable or "T" in section.flags:
            return section.flags
        around = {
            s.type: s.flags for s in self.segments if "A" in section.flags and s.holds(section)
        }
        return "RELRO" if "GNU_RELRO" in around else around.get("LOAD", "unmapped")

    def name_at(self, address: int) -> str:
        """Names the function there. Of several names, both linkers' outputs give the same one."""
        functions = (s for s in self.symtab if s.type == "FUNC" and s.section != "UND")
        names = [s.name.partition("@")[0] for s in functions if s.value == address]
        return min(names, default="something" if address else "nothing")


def header_facts(output: Output) -> Iterator[Fact]:
    for field in "Class", "OS/ABI", "ABI Version", "Type", "Machine", "Flags":
        yield f"header {field}", output.header(field)
    yield "header entry", output.name_at(int(output.header("Entry point address"), 16))
    for line in output.complaints:
        yield "readelf says", line


def segment_facts(output: Output) -> Iterator[Fact]:
    for path in re.findall(r"program interpreter: (.*)\]", output.text):
        yield "interpreter", path
    for segment in output.segments:
        size = f" size {segment.size}" if segment.type in ("GNU_STACK", "TLS") else ""
        align = f" align {segment.align}" if segment.type in ("LOAD", "TLS") else ""
        yield f"segment {segment.type}", segment.flags + size + align
    if loads := [segment.address for segment in output.segments if segment.type == "LOAD"]:
        yield "lowest address", hex(min(loads))


def section_facts(output: Output) -> Iterator[Fact]:
    """Programs walk sections with names like C's, as they do arrays, so those sizes matter."""
    for section in output.sections.values():
        is_array = section.name.isidentifier() or section.type.endswith("_ARRAY")
        size = f" size {section.size} align {section.align}" if is_array else ""
        if section.size:
            yield f"section {section.name}", f"{section.type} {output.permissions(section)}{size}"
    for signature in re.findall(r"^COMDAT group section .*' \[(.*)\] contains", output.text, re.M):
        yield f"group {signature}", "COMDAT"


def describe_definition(output: Output, symbol: Symbol) -> str:
    """A label such as `_end` lies between sections, and either of them may claim it."""
    if symbol.section not in output.sections:
        return f"ABS {symbol.value:#x}" if symbol.section == "ABS" else symbol.section
    if symbol.type == "NOTYPE" and not symbol.size:
        return "label"
    return f"size {symbol.size} in {output.sections[symbol.section].name}"


def dynsym_facts(output: Output) -> Iterator[Fact]:
    for symbol in output.dynsym:
        kind = f"{symbol.type} {symbol.binding} {symbol.visibility}"
        if symbol.section == "UND":
            yield f"import {symbol.name}", kind + (" canonical" if symbol.value else "")
        else:
            yield f"export {symbol.name}", f"{kind} {describe_definition(output, symbol)}"


def symtab_facts(output: Output) -> Iterator[Fact]:
    """After a final link, hidden is as good as local, and only .dynsym's versions count."""
    for symbol in output.symtab:
        is_undefined = symbol.section == "UND"
        place = "undefined" if is_undefined else describe_definition(output, symbol)
        if output.is_relocatable:
            yield (
                f"symbol {symbol.name}",
                f"{symbol.type} {symbol.binding} {symbol.visibility} {place}",
            )
        elif not is_undefined:
            binding = "LOCAL" if symbol.visibility in ("HIDDEN", "INTERNAL") else symbol.binding
            yield f"symbol {symbol.name.partition('@')[0]}", f"{symbol.type} {binding} {place}"


def dynamic_facts(output: Output) -> Iterator[Fact]:
    tags = re.findall(r"^ 0x\w+ \((.*?)\) +(.*)", output.text, re.M)
    if needed := [value.split("[")[1][:-1] for tag, value in tags if tag == "NEEDED"]:
        yield "needed", " ".join(needed)
    for tag, value in tags:
        if tag in ("INIT", "FINI"):
            yield f"tag {tag}", output.name_at(int(value, 16))
        elif tag != "NEEDED":
            yield f"tag {tag}", "present" if value[:1].isdigit() else value


def version_facts(output: Output) -> Iterator[Fact]:
    for _, lines in output.parts("Version (definition) section"):
        for flags, name, rest in re.findall(
            r"Flags: (.*?) +Index.*Name: (.*)\n((?:.*Parent.*\n)*)", lines
        ):
            yield f"version {name}", " ".join([flags, *re.findall(r"Parent \d+: (.*)", rest)])
    for _, lines in output.parts("Version (needs) section"):
        for file, names in re.findall(r"File: (\S+).*\n((?:.*Name.*\n)*)", lines):
            for name, flags in re.findall(r"Name: (\S+) +Flags: (.*?) +Version", names):
                yield f"needed version {name} of {file}", f"flags {flags}"


def note_facts(output: Output) -> Iterator[Fact]:
    """A build id differs by design, and a probe's note has addresses."""
    for _, lines in output.parts("Displaying notes found (in|at)"):
        for owner, size, kind, rest in re.findall(
            r"^  (\S+) +(0x\w+)\t(\S+)(.*\n(?:[ \t]{3}.*\n|\t.*\n)*)", lines, re.M
        ):
            rest = re.sub(
                r"Build ID: \w+|Location.*(?=Semaphore)|(?<=Semaphore: )0x0*[1-9a-f]\w*", "", rest
            )
            yield f"note {owner} {kind}", f"{int(size, 16)} bytes {' '.join(rest.split())}"


ADDRESS_TYPES = ("32", "64", "ABS32", "ABS64", "GLOB_DAT", "JUMP_SLOT")


def relocation_facts(output: Output) -> Iterator[Fact]:
    """A symbol that a dynamic relocation names can be interposed, whatever the type."""
    if output.is_relocatable:
        for (table, kind), count in Counter((r.table, r.type) for r in output.relocations).items():
            yield f"relocations {kind} in {table}", str(count)
        return
    dynamic = {section.name for section in output.sections.values() if "A" in section.flags}
    for relocation in output.relocations:
        kind = re.sub(r"^(X86_64|386|AARCH64|ARM|RISCV)_", "", relocation.type)
        kind = "address" if kind in ADDRESS_TYPES else kind
        if kind == "COPY":  # Any of the variable's names will do.
            names = (s.name for s in output.dynsym if s.value == relocation.address and s.size)
            yield f"copy of {min(names, default='nothing')}", kind
        elif relocation.table in dynamic:
            yield f"relocation to {relocation.symbol or 'itself'}", kind


def constructor_facts(output: Output) -> Iterator[Fact]:
    """Lists the functions of each array such as .init_array, in their order."""
    width = 8 if output.header("Class") == "ELF64" else 4
    arrays = [s for s in output.sections.values() if s.type.endswith("_ARRAY")]
    if output.is_relocatable or not arrays:
        return
    data = output.path.read_bytes()
    relocations = {relocation.address: relocation for relocation in output.relocations}
    for array in arrays:
        names = []
        for at in range(0, array.size, width):
            stored = int.from_bytes(data[array.offset + at :][:width], "little")
            relocation = relocations.get(array.address + at, Relocation("", 0, "", "", None))
            names.append(relocation.symbol or output.name_at(relocation.addend or stored))
        yield f"order of {array.name}", " ".join(names)


READERS = [header_facts, segment_facts, section_facts, dynsym_facts, symtab_facts, dynamic_facts]
READERS += [version_facts, note_facts, relocation_facts, constructor_facts]


def read_facts(path: Path) -> dict[str, str]:
    with path.open("rb") as file:
        if file.read(4) != b"\x7fELF":
            return {"raw image": f"{path.stat().st_size} bytes"}
    output = Output(path)
    facts = defaultdict(set)
    for reader in READERS:
        for subject, description in reader(output):
            facts[subject].add(description)
    return {subject: ", ".join(sorted(descriptions)) for subject, descriptions in facts.items()}


def differences(gnu: Path, weld: Path) -> list[str]:
    """Returns a line for each subject that differs: `SUBJECT: GNU ld's => weld's`."""
    theirs, ours = read_facts(gnu), read_facts(weld)
    return [
        f"{subject}: {theirs.get(subject, 'none')} => {ours.get(subject, 'none')}"
        for subject in sorted(theirs | ours)
        if theirs.get(subject) != ours.get(subject)
    ]
