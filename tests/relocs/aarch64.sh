# AArch64's relocations, its relaxations, its protected PLTs and its errata.
# Targets: aarch64
assemble every <<'EOF'
.macro check reg; cmp \reg, x19; cinc w0, w0, ne; .endm
.globl main; main:
  stp x19, x30, [sp, -16]!; mov w0, 0; ldr x19, =datum
  adr x1, datum; check x1
  adrp x1, datum; nop; add x1, x1, :lo12:datum; check x1
  adrp x1, :got:datum; ldr x1, [x1, :got_lo12:datum]; check x1
  ldr x1, :got:datum; check x1
  adrp x1, _GLOBAL_OFFSET_TABLE_; ldr x1, [x1, :gotpage_lo15:datum]; check x1
  movz x1, :abs_g3:datum; movk x1, :abs_g2_nc:datum; movk x1, :abs_g1_nc:datum; movk x1, :abs_g0_nc:datum; check x1
  adr x2, distances; ldr x1, [x2]; add x1, x1, x2; check x1
  ldrsw x1, [x2, 8]; add x1, x1, x2; add x1, x1, 8; check x1
  mov x19, 77; adrp x2, datum
  ldrb w1, [x2, :lo12:datum]; check x1
  ldrh w1, [x2, :lo12:datum]; check x1
  ldr w1, [x2, :lo12:datum]; check x1
  ldr x1, [x2, :lo12:datum]; check x1
  ldr q1, [x2, :lo12:datum]; fmov x1, d1; check x1
  ldr x1, datum; check x1
  mov x19, -5; movz x1, :abs_g0_s:minus_five; check x1
  mrs x2, tpidr_el0; mov x19, 9
  add x3, x2, :tprel_hi12:mine, lsl 12; ldr x1, [x3, :tprel_lo12_nc:mine]; check x1
  movz x3, :tprel_g1:mine; movk x3, :tprel_g0_nc:mine; ldr x1, [x2, x3]; check x1
  bl absent; tbz w0, 20, one; mov w0, 99
.section .text.one, "ax"; one: cbnz x2, two; mov w0, 99
.section .text.two, "ax"; mov w0, 99; two: ldp x19, x30, [sp], 16; ret
.weak absent; .hidden absent
.data; .fill 0x1230; .balign 16; .globl datum; datum: .quad 77, 0
.section .rodata; .balign 8; distances: .quad datum - .; .long datum - .
.section .tdata, "awT"; .fill 0x12340; .balign 8; mine: .quad 9
EOF
for option in --relax --no-relax; do
  cc -no-pie every.o -Wl,--defsym=minus_five=-5,$option -o prog
  ./prog
done

echo 'int near = 4;' | object near
echo 'extern int near; int *where(void) { return &near; } int main(void) { return *where(); }' | object user -O1 -fPIC
cc user.o near.o -o prog
exits 4 ./prog
has '\sadr\s+x0, .*<near>' code_of where prog
lacks 'adrp|ldr' code_of where prog
cc user.o near.o -Wl,--no-relax -o prog
has ldr code_of where prog

# What is out of ADRP's reach keeps its slot in the GOT.
echo 'SECTIONS { . = 0x400000; .text : { *(.text) } .got : { *(.got*) } .data 0x880000000 : { *(.data) } }' > script
echo ".globl _start; _start: adrp x0, :got:near; ldr x0, [x0, :got_lo12:near]; ldr w0, [x0]; mov x8, 93; svc 0" | assemble reader
weld -T script reader.o near.o -o prog
exits 4 ./prog
echo '.data; 1: .long 5; .globl near; near = 1b + (0x2a << 56)' | assemble tagged
weld reader.o tagged.o -o prog
exits 5 ./prog
echo '.weak w; .globl _start; _start: adr x1, w; adrp x2, w' | assemble weak
weld -Ttext=0xffff000000080000 weak.o -o prog
has 'adr\s+x1, ffff000000080000' objdump -d prog

# The loader guards a program only if all of it is fit for that.
guard=-mbranch-protection=standard
echo 'int f(void) { return 6; }' | library f $guard -nostdlib
echo "int f(void); int (*volatile p)(void) = f; void _start(void) { register int x __asm__(\"x0\") = f() + p(); __asm__ volatile(\"mov x8, 93; svc 0\" :: \"r\"(x)); }" > start.c
cc $guard -O2 -nostdlib -fno-pie -no-pie start.c -L. -lf -o prog
exits 12 ./prog
has 'AArch64 feature: BTI, PAC' readelf -n prog
has AARCH64_BTI_PLT readelf -d prog
has 'bti\s+c' objdump -d -j .plt prog
cc $guard -nostdlib start.c near.o -L. -lf -z pac-plt -o prog
lacks BTI readelf -nd prog
has AARCH64_PAC_PLT readelf -d prog
has autia1716 objdump -d -j .plt prog
refused 'near.o.*BTI' cc $guard -nostdlib start.c near.o -L. -lf -z bti-report=error

# The loader must not bind lazily a call that keeps more registers than others do.
vector='__attribute__((aarch64_vector_pcs)) int v(void)'
echo "$vector { return 3; }" | library v
has 'VARIANT_PCS.* v$' readelf --dyn-syms -W libv.so
echo "$vector; int main(void) { return v(); }" | object caller
cc caller.o -L. -lv -o prog
exits 3 ./prog
has AARCH64_VARIANT_PCS readelf -d prog
cc user.o near.o -o prog
lacks VARIANT_PCS readelf -d prog

assemble erratum <<'EOF'
.balign 4096; .globl _start; _start: b 1f; .fill 0xff8 / 4 - 1, 4, 0
1: adrp x1, datum; str xzr, [sp, -8]; risky: ldr x0, [x1, :lo12:datum]
  ldr x2, [sp]; sum: madd x0, x0, x0, x0; mov x8, 93; svc 0
.data; .balign 8; datum: .quad 5
EOF
weld erratum.o -o prog
has 'ldr\s+x0' code_of risky prog
weld erratum.o --fix-cortex-a53-843419 --fix-cortex-a53-835769 -o prog
exits 30 ./prog
for moved in risky sum; do
  has '\sb\s' objdump -d --start-address="$(address_of $moved prog)" --stop-address=$(($(address_of $moved prog) + 4)) prog
done

for size in 4096 16384 65536; do
  cc user.o near.o -z max-page-size=$size -z common-page-size=$size -o prog
  same "$(readelf -lW prog | awk '$1 == "LOAD" { print $NF }' | sort -u)" "$(printf %#x $size)"
  exits 4 ./prog
done
cc user.o near.o -o prog
has 'LOAD.* 0x10000$' readelf -lW prog

# HWASan puts a tag on an address with a movk, which must stay one whatever the value's sign.
for tag in 0x2a 0xaa; do
  clang-22 -c -xassembler - -o tag.o <<EOF
.globl _start; _start: adrp x0, :pg_hi21_nc:tagged; movk x0, :prel_g3:tagged + 0x100000000
  add x0, x0, :lo12:tagged; ldr w1, [x0]; lsr x0, x0, 56; add x0, x0, x1; mov x8, 93; svc 0
.data; 1: .long 1; tagged = 1b + ($tag << 56)
EOF
  weld tag.o -o prog
  exits $((tag + 1)) ./prog
done

# Those who read a relative word take it as signed.
echo '.globl _start; _start: .long far - .; .section .far, "aw"; far: .byte 0' | assemble word
weld word.o --section-start=.far=0x80000000 -o prog
refused 'PREL32 .*out of range' weld word.o --section-start=.far=0xc0000000
echo '.globl _start; _start: .hword far - .; .section .far, "ax"; .fill 0x8000; far:' | assemble half
refused 'PREL16 .*out of range' weld half.o
