"""Writes a random Arm program whose branches are near the limits of their reach, and a script.

    arm_branches.py SEED

It writes program.s and program.ld, and prints the -march, QEMU's CPU and the options for the link.
Each callee mixes its number into r4, so the program exits with 0 only if every branch arrived.
"""

import random
import sys
from pathlib import Path

MIB = 1 << 20
# For each architecture: QEMU's CPU, whether it has Arm state, and whether it has Thumb-2.
CORES = {
    "armv4t": ("ti925t", True, False),
    "armv5te": ("arm926", True, False),
    "armv6s-m": ("cortex-a8", False, False),
    "armv7-m": ("cortex-a8", False, True),
    "armv7-a": ("cortex-a8", True, True),
}
FUNCTIONS = 300

rng = random.Random(int(sys.argv[1]))
march = rng.choice([*CORES, "armv7-a", "armv7-a"])
cpu, has_arm, has_thumb2 = CORES[march]
reaches = [1, 1, 16, 32] if has_thumb2 else [4, 4, 32]
mean_size = rng.choice([*reaches, 2]) * 1.06 * MIB / FUNCTIONS
outputs = rng.choice([1, 1, 3])


def choose_callee(caller):
    if rng.random() < 0.5:
        return rng.randrange(FUNCTIONS)
    distance = rng.choice(reaches) * MIB * rng.uniform(-1.05, 1.05) / mean_size
    return (caller + int(distance)) % FUNCTIONS


def call(callee, is_thumb, may_jump):
    if not may_jump or rng.random() < 0.4:
        return f"bl f{callee}"
    jump = rng.choice(["b", "beq"]) + (".w" if is_thumb else "")
    return f"bl 1f; b 2f; 1: cmp r0, r0; {jump} f{callee}; 2:"


def function(number, callees):
    is_thumb = not has_arm or rng.random() < 0.7
    state = ".thumb" if is_thumb else ".arm"
    may_jump = has_thumb2 or not is_thumb
    calls = [call(callee, is_thumb, may_jump and callee != number) for callee in callees]
    return [
        f'.section .t{number * outputs // FUNCTIONS}.f{number}, "ax"; {state}',
        f".p2align {rng.choice([1 if is_thumb else 2, 2, 4, 12])}",
        f".globl f{number}, c{number}; .type f{number}, %function; .type c{number}, %function",
        f"f{number}: lsls r1, r4, #5; adds r4, r4, r1; adds r4, #{number % 251}; bx lr",
        f"c{number}: push {{lr}}",
        *calls,
        "pop {r3}; bx r3",
        f".space {int(rng.expovariate(1 / mean_size)) % 600000 & ~3 | 4}",
    ]


lines, expected = [".syntax unified"], 0
for number in range(FUNCTIONS):
    callees = [choose_callee(number) for _ in range(rng.randrange(1, 8))]
    lines += function(number, callees)
    for callee in callees:
        expected = (expected * 33 + callee % 251) % (1 << 32)
lines += ['.section .t0.start, "ax"; .thumb; .globl _start; .type _start, %function']
lines += ["_start: movs r4, #0", *(f"bl c{number}" for number in range(FUNCTIONS))]
lines += [f"ldr r0, ={expected}; subs r0, r0, r4; beq 1f; movs r0, #1; 1: movs r7, #1; svc 0"]
Path("program.s").write_text("\n".join(lines) + "\n")

gaps = ["", "", ". = ALIGN(1M);", ". += 15M;"]
order = rng.sample(range(outputs), outputs)
sections = " ".join(f"{rng.choice(gaps)} .out{n} : {{ *(.t{n}.*) }}" for n in order)
Path("program.ld").write_text(f"SECTIONS {{ . = 0x10000 + SIZEOF_HEADERS; {sections} }}\n")
options = ["-pie --no-dynamic-linker", "--emit-relocs", "--gc-sections", "--no-fix-cortex-a8"]
print(march, cpu, *(option for option in options if rng.random() < 0.3))
