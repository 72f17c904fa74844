# A name in a function's assembly means what it means without LTO.
case $TARGET in
  x86_64) load='movl value(%%rip), %0' ;;
  i386) load='movl value, %0' ;;
  aarch64) load='adrp %x0, value\n\tldr %w0, [%x0, :lo12:value]' ;;
  armhf) load='movw %0, #:lower16:value\n\tmovt %0, #:upper16:value\n\tldr %0, [%0]' ;;
  riscv64) load='lw %0, value' ;;
esac
pointer=.quad
[[ $TARGET != i386 && $TARGET != armhf ]] || pointer=.long
getter() { echo "int $1(void) { int r; __asm__ volatile(\"$load\" : \"=r\"(r)); return r; }"; }
for n in 1 2; do
  { echo "static __attribute__((used)) int value = $n;"; getter own$n; } > own$n.c
done
echo 'static __attribute__((used)) int value; int *where(void) { return &value; }' > zero.c
getter global > global.c
echo 'int value = 7;' | object native
echo 'int own1(void), own2(void); int main(void) { return 10 * own1() + own2(); }' > both.c
echo 'int own1(void); int main(void) { return own1(); }' > one.c
echo 'int global(void), *where(void); int main(void) { return global() + *where(); }' > other.c
# A message is no assembly, even if it has the name of a static.
for n in 1 2; do
  echo "int puts(const char *); static volatile int value; int talk$n(void) { puts(\"bad value\"); puts(\"attempt to perform value%%0\"); puts(\"the value, 5%% of %2d at %dx%d in %fs\"); __asm__(\"nop /* the value */\"); return value; }" > talk$n.c
done
echo 'int talk1(void), talk2(void); int main(void) { return talk1() + talk2(); }' > talk.c

for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  lto_cc -fno-pic -c own1.c own2.c zero.c global.c both.c one.c other.c talk.c talk1.c talk2.c
  lto_cc -no-pie both.o own1.o own2.o -o prog
  exits 12 ./prog
  lto_cc -no-pie other.o zero.o global.o native.o -o prog
  exits 7 ./prog
  lto_cc -no-pie talk.o talk1.o talk2.o -Wl,--report=talk.txt -o prog
  lacks 'name of a static' cat talk.txt
done

# The same goes for top-level assembly, and for a name that a label gives.
for label in value .Lvalue; do
  for n in 1 2; do
    cat > top$n.c <<SOURCE
static __attribute__((used)) int number __asm__("$label") = $n;
__asm__(".data\\n.balign 8\\n.globl pointer$n\\npointer$n: $pointer $label\\n.text");
SOURCE
  done
  echo 'extern int *pointer1, *pointer2; int main(void) { return 10 * *pointer1 + *pointer2; }' > top.c
  for mode in gcc llvm llvm-thin; do
    use_lto $mode
    lto_cc top.c top1.c top2.c -o prog
    exits 12 ./prog
  done
done

# GCC may put a function and a static in different partitions.
use_lto gcc
lto_cc -fno-pic -no-pie -flto-partition=max one.c own1.c -Wl,--report=one.txt -o prog
exits 1 ./prog
has 'uses value, which is the name of a static' cat one.txt

# In GCC's IR only the look of a string tells that it is assembly.
echo 'int get1(void), get2(void); int main(void) { return 10 * get1() + get2(); }' > main.c
if [ "$TARGET" = armhf ]; then
  for code in 'b.w value' 'b value @ a tail call' 'b value @tail call' 'LDR R0, =value\n BX R0' 'ldr pc, =value'; do
    for n in 1 2; do
      echo "static __attribute__((used)) int value(void) { return $n; }
        __attribute__((naked)) int get$n(void) { __asm__(\"$code\"); }" > get$n.c
    done
    lto_cc -no-pie main.c get1.c get2.c -o prog
    exits 12 ./prog
  done
fi
[ "$TARGET" = x86_64 ] || exit 0
# shellcheck disable=SC2016
for code in 'incl value' 'lock; incl value' '1: addl $1, value' 'incl value(%rip)' \
  '.intel_syntax noprefix\n add dword ptr value, 1\n .att_syntax' '.intel_syntax noprefix\n inc dword ptr [value]\n .att_syntax'; do
  for n in 1 2; do
    echo "static volatile int value = $n; int get$n(void) { __asm__(\"$code\"); return value; }" > get$n.c
  done
  echo 'int value;' | object native
  lto_cc -no-pie main.c get1.c get2.c native.o -o prog
  exits 23 ./prog
done
