# Code keeps its alignment through -r, although a later link shrinks the code before it.
# Targets: riscv64
piece() { clang-22 -c -xassembler - -Wa,--noexecstack -o "$1.o" "${@:2}"; }
piece start <<< '.globl _start; _start: li a0, 0; call near; near: addi a0, a0, 1'
piece rigid <<< '.option norelax; .balign 16; .globl rigid; rigid: addi a0, a0, 2'
piece words -march=rv64g <<< '.globl words, inner; words: addi a0, a0, 4; tail next; next: .balign 8; inner: addi a0, a0, 8'
piece last <<< '.option norelax; .balign 64; .globl last; last: li a7, 93; ecall'
weld -r start.o rigid.o words.o -o some.o
weld -r some.o last.o -o all.o
for linker in weld ld.lld-22; do
  $linker all.o -o prog
  exits 15 ./prog # It has run through all the padding.
  same "$(($(address_of rigid prog) % 16)) $(($(address_of inner prog) % 8)) $(($(address_of last prog) % 64))" '0 0 0'
done

piece distant <<< '.option norelax; .balign 4096; ret'
refused 'padding-limit' weld -r start.o distant.o distant.o distant.o --padding-limit=8192

# The kernel's module loader refuses R_RISCV_ALIGN, which code that cannot shrink does not need.
weld -r rigid.o last.o -o module.o
lacks ALIGN readelf -r module.o

piece short <<< '.globl _start; _start: c.nop; .reloc ., R_RISCV_ALIGN, 4; .word 0x13; ret'
refused 'short.o.*too little padding' weld short.o -Ttext=0x10000
