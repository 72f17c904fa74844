# RISC-V's code shrinks, and all that describes it follows.
# Targets: riscv64
assemble code <<'EOF'
.option nopic
.globl main; .type main, @function
main: addi sp, sp, -16; sd ra, 8(sp); li a0, 0
near_call: call add_one
far_call: call distant
by_gp: lui a1, %hi(small); lw a1, %lo(small)(a1)
by_pc: auipc a2, %pcrel_hi(small); lw a2, %pcrel_lo(by_pc)(a2)
by_tp: lui a3, %tprel_hi(mine); add a3, a3, tp, %tprel_add(mine); lw a3, %tprel_lo(mine)(a3)
by_zero: lui a4, %hi(five); addi a4, a4, %lo(five)
short_lui: lui a5, %hi(0x5000 + five)
sum: add a0, a0, a1; add a0, a0, a2; add a0, a0, a3; add a0, a0, a4
  ld ra, 8(sp); addi sp, sp, 16
jump: tail add_one
end: .size main, . - main
.balign 64; add_one: addi a0, a0, 1; ret
.section .text.far, "ax"; .fill 0x100000; distant: addi a0, a0, 10; ret
.section .sdata, "aw"; .fill 64; small: .word 20
.section .tdata, "awT"; mine: .word 30
.section .sizes, "a"; .8byte end - main; .4byte end - main; .2byte end - main; .byte end - main
EOF
length() { echo $(($(address_of "$2" prog) - $(address_of "$1" prog))); }
lengths() { while [ $# -gt 1 ]; do length "$1" "$2" && shift; done | xargs; }
labels=(near_call far_call by_gp by_pc by_tp by_zero short_lui sum)
for option in --relax --no-relax; do
  cc -no-pie code.o -Wl,--defsym=five=5,$option,--emit-relocs -o prog
  exits 87 ./prog
  [ $option = --relax ] && expected='4 8 4 4 4 4 2 2' || expected='8 8 8 8 12 8 4 8'
  same "$(lengths "${labels[@]}") $(length jump end)" "$expected"
  same $(($(address_of add_one prog) % 64)) 0
  size=$(length main end)
  has " $size FUNC .* main$" readelf -sW prog
  objcopy -O binary -j .sizes prog data
  same "$(od -An -tu1 data | xargs)" "$size 0 0 0 0 0 0 0 $size 0 0 0 $size 0 $size"
  has "^0*$(printf %x "$(address_of far_call prog)") .*R_RISCV_CALL.* distant" readelf -rW prog
done
cc -no-pie code.o -Wl,--defsym=five=5,--no-relax-gp -o prog
same "$(lengths by_pc by_tp)" 8

# After -r, nothing is lost that a later link could use.
weld -r code.o -o again.o
cc -no-pie again.o -Wl,--defsym=five=5 -o prog
exits 87 ./prog
same "$(lengths "${labels[@]}")" '4 8 4 4 4 4 2'

# New compilers leave ULEB128 numbers to the linker too, in debug information and exception tables.
cat > throw.cc <<'EOF'
static int steps;
__attribute__((noinline)) static void step() { if (++steps == 3) throw 4; }
struct Guard { ~Guard() { steps *= 10; } };
thread_local int bonus = 5;
int run() {
  try { step(); step(); Guard guard; step(); } catch (int n) { return steps + n + bonus; }
  return 0;
}
EOF
clang-22 -O1 -g -fPIC -mtls-dialect=desc -c throw.cc
has '0000003d ' readelf -rW throw.o
echo 'int run(); int main() { return run(); }' | g++ -c -xc++ - -o main.o
cxx main.o throw.o -o prog
exits 39 ./prog
has 'No errors' "$(clang-22 -print-prog-name=llvm-dwarfdump)" --verify prog
has 'throw.cc:5' "$(clang-22 -print-prog-name=llvm-addr2line)" -e prog "$(printf %#x "$(address_of _Z3runv prog)")"
cxx -shared throw.o -o libthrow.so
has '0000000c ' readelf -rW libthrow.so # a descriptor

# The output has every extension that an input has, and the ABIs must agree.
echo '.globl _start; _start: nop' | assemble plain -march=rv64ifd
echo nop | assemble rich -march=rv64imafdc_zbb
echo nop | assemble soft -march=rv64i -mabi=lp64
weld plain.o -o prog
lacks RVC readelf -h prog
weld plain.o rich.o -o prog
has 'RVC, double-float' readelf -h prog
has '"rv64i[0-9p]+_m[0-9p]+_a[0-9p]+_f[0-9p]+_d[0-9p]+_c[0-9p]+_z.*_zbb' readelf -A prog
has 'RISCV_ATTRIBUT' readelf -lW prog
cxx throw.o main.o -Wl,--compress-debug-sections=zlib -o packed
has '^ +[0-9]+ +\.riscv\.attributes $' readelf -lW packed
has 'No errors' "$(clang-22 -print-prog-name=llvm-dwarfdump)" --verify packed
refused 'soft.o is for the soft-float ABI, but plain.o is for the double-float ABI' weld plain.o soft.o
weld plain.o soft.o --no-warn-mismatch -o prog
has double-float readelf -h prog

echo '.globl _start; _start: jal far; .section .text.far, "ax"; .fill 3 << 20; .globl far; far: ret' | assemble short
refused 'short.o:\(.text\+0x0\).*far.* 0x[0-9a-f]+ to 0x[0-9a-f]+ goes 31457[0-9]+ bytes' weld short.o

# Code is no larger than GNU ld makes it.
echo 'int printf(const char *, ...); int main(void) { return printf("%f", 1.0) != 8; }' | object hello
cc -static hello.o -o ours
gcc -static -fuse-ld=bfd hello.o -o theirs
./ours
text_size() { size -A "$1" | awk '$1 == ".text" { print $2 }'; }
[ $(($(text_size ours) * 100)) -le $(($(text_size theirs) * 101)) ]

# A ULEB128 distance may count from address 0.
echo '.globl _start; _start: call last; last: ret; .section .rodata; .uleb128 last - _start' | clang-22 -c -xassembler - -o leb.o
weld -Ttext=0 leb.o -o prog
objcopy -O binary -j .rodata prog data
same "$(od -An -tu1 data | xargs)" 4
