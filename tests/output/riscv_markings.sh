# A RISC-V output claims shadow stacks and landing pads if every object does, and its PLT agrees.
# Targets: riscv64
marked() { echo ".section .note.gnu.property, \"a\"; .balign 8; .long 4, 16, 5; .asciz \"GNU\"; .long 0xc0000000, 4, $1, 0"; }
claims() {
  objcopy -O binary -j .note.gnu.property "$1" note
  od -An -tu4 -j24 -N4 note | xargs
}
marked 3 | assemble both
marked 2 | assemble stack
marked 6 | assemble labeled
echo nop | assemble bare

weld -shared both.o stack.o -o out
same "$(claims out)" 2
has GNU_PROPERTY readelf -lW out
weld -shared both.o bare.o -o out
lacks property readelf -SW out
weld -shared both.o -z zicfiss=never -o out
same "$(claims out)" 1
weld -shared bare.o -z zicfiss=always -z zicfilp=func-sig --fatal-warnings -o out
same "$(claims out)" 6
refused 'stack.o: .*Zicfilp without labels' weld -shared stack.o -z zicfilp-unlabeled-report=error
refused 'both.o: .*Zicfilp with func-sig' weld -shared both.o -z zicfilp-func-sig-report=error

# The two schemes for landing pads exclude each other.
weld -shared labeled.o -o out
same "$(claims out)" 6
weld -shared labeled.o both.o -o out
same "$(claims out)" 2
weld -r labeled.o -z zicfilp=never -o out
same "$(claims out)" 2
weld -r labeled.o -z zicfilp=unlabeled -o out 2> warnings
same "$(claims out)" 3
has 'labeled.o: .* another scheme' cat warnings
marked 5 | assemble torn
refused 'torn.o: .* both with and without labels' weld -shared torn.o

# The loader binds each entry of the guarded PLT to the right function.
echo 'int six(void) { return 6; } int seven(void) { return 7; }' | library numbers
{
  marked 3
  echo '.text; .globl _start; _start: call seven; mv s0, a0; call six; sub a0, s0, a0; li a7, 93; ecall'
} | assemble start
cc -nostdlib start.o -L. -lnumbers -z lazy -o prog
same "$(claims prog)" 3
exits 1 ./prog
objcopy -O binary -j .plt prog plt
same "$(od -An -tx4 -w16 -v plt | awk '$1 == "00000017" { print NR }' | xargs)" '3 4'
same "$(objdump -d -j .plt prog | count '\s(jr|jalr)\s.*t2$')" 3
cc -nostdlib start.o -L. -lnumbers -z lazy -z zicfilp=func-sig -o labeled 2> warnings
objcopy -O binary -j .plt labeled labeled_plt
cmp plt labeled_plt
