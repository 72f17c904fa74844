# However RISC-V's addresses fall, shortened code computes the same ones.
# Targets: riscv64
finish='li a7, 93; ecall'

# Cuts move these strings from above 2 KiB to below it, where c.lui cannot load their high parts.
{
  echo '.globl _start; _start: li a0, 0'
  for n in $(seq 100); do echo "lui a1, %hi(s$n); addi a1, a1, %lo(s$n); call check"; done
  echo "$finish; check: add a0, a0, a1; ret; .section .rodata"
  for n in $(seq 100); do echo "s$n: .skip 7"; done
} | assemble low -march=rv32imac -mabi=ilp32
for origin in $(seq 256 160 1600); do
  # QEMU cannot load at such addresses, so the code is run from a copy that lies higher.
  echo "SECTIONS { .text $origin : { *(.text) } .rodata : { *(.rodata) } }" > script
  weld -T script low.o -o prog
  objcopy -O binary prog image
  echo '.globl _start; _start: .incbin "image"' | assemble copy -march=rv32imac -mabi=ilp32
  weld copy.o -o copy
  exits $(((100 * $(address_of s1 prog) + 7 * 4950) % 256)) qemu-riscv32 copy
done

# Start-up code takes addresses before it sets gp, and asks where it is.
assemble early <<EOF
.globl _start; _start: lla s0, next; lui s1, %hi(next); addi s1, s1, %lo(next)
.option push; .option norelax; lla gp, __global_pointer\$; .option pop
jr s0; next: sub a0, s0, s1; $finish
.data; .word 1
EOF
echo 'SECTIONS { . = 0x40000000; .text : { *(.text) } .data : { __global_pointer$ = . + 0x400; *(.data) } }' > script
weld -T script early.o -o prog
./prog
weld -Ttext=0 early.o -o prog
has 'auipc\s+s0' objdump -d prog

# One high part serves a low part that gp reaches and one that it does not.
assemble shared <<EOF
.globl _start; _start: .option push; .option norelax; lla gp, __global_pointer\$; .option pop
lui a0, %hi(block); lw a1, %lo(block)(a0); lw a0, %lo(block + 48)(a0); add a0, a0, a1; $finish
.data; .balign 4096; .skip 64; block: .word 3; .skip 44; .word 4
EOF
for distance in 1900 2016; do
  weld shared.o --defsym "__global_pointer\$=ADDR(.data)+64-$distance" -o prog
  exits 7 ./prog
  if [ $distance = 1900 ]; then lacks lui objdump -d prog; fi
done
echo '.attribute 16, 2' | assemble reserved
weld shared.o reserved.o -o prog
lacks '\(gp\)' objdump -d prog

echo ".globl _start; _start: lla a0, stack_size; srli a0, a0, 8; $finish" | assemble number
weld number.o --defsym stack_size=0x1800 -Ttext=0x90200000 -o prog
exits 24 ./prog
