"""Writes and reads SFrame tables of every version, since any one binutils knows only some.

sframe.py write FORMAT NAME...   prints assembly for those functions and their table
sframe.py read FILE              prints the format of a linked file's table, and its functions

FORMAT is 1, 2, 2-pcrel or 3-pcrel. A function's name is a letter and a number, and its second FRE
has that number as the CFA's offset, so a table that confuses two functions shows it. The functions
whose letter is c are in COMDAT groups, and those whose letter is e have no FREs.
"""

import os
import struct
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

HEADER = struct.Struct("<HBBBbbBIIIII")
FDES = {1: struct.Struct("<iIIIB"), 2: struct.Struct("<iIIIBBxx"), 3: struct.Struct("<qII")}
ATTRIBUTE = struct.Struct("<HBBB")
MAGIC, SORTED, PCREL, PCTYPE_MASK = 0xDEE2, 1, 4, 0x10
ABI, RA_OFFSET = (2, 0) if os.environ.get("TARGET") == "aarch64" else (3, -8)


def as_assembly(data: bytes) -> str:
    return "".join(f".byte {byte}; " for byte in data)


def write(form: str, names: list[str]) -> None:
    version, is_pcrel = int(form[0]), form.endswith("pcrel")
    fdes, fres, total = "", b"", 0
    for name in names:
        number, count = int(name[1:]), 0 if name[0] == "e" else 2
        group = f'"axG",@progbits,{name},comdat' if name[0] == "c" else '"ax"'
        print(f".section .text.{name},{group}; .globl {name}; .type {name},@function")
        print(f"{name}: .L{name}: nop; ret; .balign 8, 0; .size {name}, 8")
        fields = [0, 8, len(fres), count, 0, 0][: {1: 5, 2: 6, 3: 3}[version]]
        directive, width = (".quad", 8) if version == 3 else (".long", 4)
        fdes += f"{directive} .L{name} - .; {as_assembly(FDES[version].pack(*fields)[width:])}\n"
        fres += ATTRIBUTE.pack(count, 0, 0, 0) if version == 3 else b""
        fres += struct.pack("<BBbBBhh", 0, 0x03, 8, 4, 0x25, number, -16) if count else b""
        total += count
    sizes = (len(names), total, len(fres), 0, len(names) * FDES[version].size)
    header = HEADER.pack(MAGIC, version, PCREL * is_pcrel, ABI, 0, RA_OFFSET, 0, *sizes)
    print(f'.section .sframe,"a",@{"0x6ffffff4" if is_pcrel else "progbits"}; .balign 8')
    print(as_assembly(header), fdes, as_assembly(fres), sep="\n")


def output_of(*command: str) -> list[list[str]]:
    text = subprocess.check_output(command, text=True)
    return [line.replace("[ ", "[").split() for line in text.splitlines()]


def read_fres(data: bytes, at: int, count: int, fre_type: int) -> Iterator[str]:
    for _ in range(count):
        start, info = struct.unpack_from("<" + "BHI"[fre_type] + "B", data, at)
        at += (1 << fre_type) + 1
        words = struct.Struct(f"<{info >> 1 & 15}{'bhi'[info >> 5 & 3]}")
        yield f"{start}:" + ",".join(map(str, words.unpack_from(data, at)))
        at += words.size


def read(path: str) -> None:
    (segment,) = (row for row in output_of("readelf", "-lW", path) if "GNU_SFRAME" in row[:1])
    offset, address, size = (int(segment[i], 16) for i in (1, 2, 4))
    data = Path(path).read_bytes()[offset : offset + size]
    names = {int(row[0], 16): row[2] for row in output_of("nm", path) if row[1] in "TtW"}
    for row in output_of("readelf", "-SW", path):
        if len(row) > 3 and row[1].startswith(".plt"):
            names[int(row[3], 16)] = row[1]

    header = HEADER.unpack_from(data)
    magic, version, flags, abi, _, ra, _, count, total, length, fdes, fres = header
    assert (magic, abi, ra, flags & SORTED) == (MAGIC, ABI, RA_OFFSET, SORTED)
    assert HEADER.size + fres + length == size
    print(f"{version}-pcrel" if flags & PCREL else version)
    end = 0
    for number in range(count):
        field = HEADER.size + fdes + number * FDES[version].size
        start, func_size, at, *rest = FDES[version].unpack_from(data, field)
        at += HEADER.size + fres
        if version == 3:
            rest = list(ATTRIBUTE.unpack_from(data, at))
            at += ATTRIBUTE.size
        start += address + (field if flags & PCREL else 0)
        assert start >= end, "the functions overlap, or are not sorted"
        end, total = start + func_size, total - rest[0]
        near = max(known for known in names if known <= start)
        place = names[near] + (f"+{start - near}" if start > near else "")
        repeat = [f"every-{rest[-1] if version > 1 else '?'}"] if rest[1] & PCTYPE_MASK else []
        print(place, func_size, *repeat, *read_fres(data, at, rest[0], rest[1] & 15))
    assert total == 0, "the header has the wrong number of FREs"


if sys.argv[1] == "write":
    write(sys.argv[2], sys.argv[3:])
else:
    read(sys.argv[2])
