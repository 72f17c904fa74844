# A program still runs when its code and strings spill over distant banks, which needs thunks on
# AArch64 and longer calls on RISC-V. Folded code and merged strings follow the copy that is kept.
{
  echo 'int f0(int x) { return x; } int same(const char *a, const char *b) { while (*a && *a == *b) a++, b++; return *a == *b; }'
  for ((i = 1; i <= 40; i++)); do
    echo "const char *own$i(void) { return \"string number $i\"; }"
    echo "const char *shared$i(void) { return \"in every function\"; }"
    echo "int f$i(int x) { return f$((i - 1))(x) + (own$i()[0] == 's') * same(shared$i(), shared1()); }"
  done
} | object code -O1 -fno-inline -fno-pic -ffunction-sections -fdata-sections -fno-asynchronous-unwind-tables -fno-unwind-tables
echo 'int f40(int); int check(void) { if (f40(2) != 42) __builtin_trap(); return 0; }' | object check -O1 -fno-pic
echo ".globl _start; _start: $CALL check; $(exit_code 42)" | assemble start
for i in 1 2; do
  echo ".section .rodata.str1.1,\"aMS\",%progbits,1; named$i: .asciz \"named\"; .fill 700, 1, 0x4$i; .byte 0" | assemble "named$i"
done
cat > banks.ld <<'EOF'
MEMORY {
  boot : o = 0x10000, l = 4K
  near : o = 0x20000, l = 800  far : o = 0x10020000, l = 800  last : o = 0x20020000, l = 64K
  few : o = 0x30000, l = 1K  more : o = 0x40000, l = 64K
}
SECTIONS {
  .boot : { *(.text .eh_frame .note.* .data .bss .got*) } >boot
  .near : { *(.text.*) } >near  .far : { *(.text.*) } >far  .last : { *(.text.*) } >last
  .few : { *(.rodata*) } >few  .more : { *(.rodata*) } >more
}
EOF
for option in --relax --no-relax --icf=all --emit-relocs -O2; do
  weld -T banks.ld --enable-non-contiguous-regions "$option" start.o check.o named1.o code.o named2.o -o prog
  exits 42 ./prog
  [ "$(address_of f1 prog)" -lt $((0x20000 + 800)) ]
  [ "$(address_of f40 prog)" -ge $((0x20020000)) ]
  has '\.more ' readelf -SW prog
  has '\.few.* named2' objdump -t prog
  [ "$option" != --icf=all ] || has '\.near.* shared40' objdump -t prog
done
