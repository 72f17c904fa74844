"""Makes a program of any size, to show how a link's cost grows.

One object is assembled with placeholders in its names, and stamped out. Each has 100 global
functions in sections of their own, with unwind records, strings and relocated data. Function k of
one object jumps to function k of the next, so all the objects are one chain, which counts them.
"""

import subprocess
from pathlib import Path

FUNCTIONS = 100
OWN, NEXT = "AAAAAAA", "BBBBBBB"


def assemble(source: str, output: Path) -> bytes:
    subprocess.run(["as", "--noexecstack", "-o", output], input=source, text=True, check=True)
    return output.read_bytes()


def function(k: int) -> str:
    name = f"function_{k}_of_{OWN}"
    return f"""
        .section .text.{name},"ax"; .globl {name}; .type {name}, @function
        {name}: .cfi_startproc
        inc %rax; lea .Lown{k}(%rip), %rdx; lea .Lshared{k}(%rip), %rcx; jmp function_{k}_of_{NEXT}
        .fill 80, 1, 0xcc; .cfi_endproc
        .section .rodata.str1.1,"aMS",@progbits,1
        .Lown{k}: .asciz "{k} of {OWN}"; .Lshared{k}: .asciz "string {k}, which every object has"
        .section .data.rel.ro,"aw"; .quad {name}
    """


def main_source(objects: int) -> str:
    calls = "".join(f"call function_{k}_of_{0:07}\n" for k in range(FUNCTIONS))
    ends = "".join(
        f".globl function_{k}_of_{objects:07}; function_{k}_of_{objects:07}: ret\n"
        for k in range(FUNCTIONS)
    )
    check = f"cmp ${objects * FUNCTIONS}, %rax; setne %dil; mov $60, %eax; syscall"
    return f".globl _start; _start: xor %eax, %eax; xor %edi, %edi\n{calls}{check}\n{ends}"


def generate(folder: Path, objects: int) -> None:
    """Leaves `args` and `check` in the folder, as for any workload."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / "main.o", *(folder / f"{i}.o" for i in range(objects))]
    model = assemble("".join(function(k) for k in range(FUNCTIONS)), paths[0])
    for i, path in enumerate(paths[1:]):
        own = model.replace(OWN.encode(), b"%07d" % i)
        path.write_bytes(own.replace(NEXT.encode(), b"%07d" % (i + 1)))
    assemble(main_source(objects), paths[0])
    options = ["-pie", "--no-dynamic-linker", "--build-id", "--eh-frame-hdr"]
    (folder / "args").write_text("\n".join([*options, *(f'"{path}"' for path in paths)]))
    (folder / "check").write_text('#!/bin/sh\nexec "$1"\n')
    (folder / "check").chmod(0o755)
