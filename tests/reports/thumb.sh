# The low bit of a Thumb function's value is no part of its offset, and a veneer is the linker's.
# Targets: armhf
assemble main <<'END'
.syntax unified
.thumb
.globl _start
.type _start, %function
_start: bl in_ram; nop.w
.size _start, . - _start
.section .ramfunc, "ax"
.balign 4
.type in_ram, %function
in_ram: nop.n; bx lr
.size in_ram, . - in_ram
END
echo 'MEMORY { FLASH : o = 0, l = 1K  RAM : o = 0x20000000, l = 1K }
  SECTIONS { .text : { *(.text) } >FLASH .ramfunc : { *(.ramfunc) } >RAM AT>FLASH }' > script
weld -T script main.o --print-memory-usage --report=report.json -o prog > usage
python3 -B "${tests:?}/reports/regions.py" report.json usage > facts
same "$(grep ' main.o ' facts)" 'FLASH symbol _start main.o 8
FLASH symbol in_ram main.o 4
RAM symbol in_ram main.o 4'
has '^FLASH archive \(the linker\) [1-9]' cat facts
