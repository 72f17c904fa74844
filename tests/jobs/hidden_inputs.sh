# What a compiler reads or writes besides IR and objects is never stale, and never lost.
# Targets: x86_64
cat > data.c <<'EOF'
__attribute__((noinline)) int included(void) {
  int value;
  __asm__("jmp 2f; 1: .INCBIN \"data\"; 2: movzbl 1b(%%rip), %0" : "=r"(value));
  return value;
}
EOF
echo 'int included(void); int main(void) { return included(); }' > main.c
for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  printf A > data
  lto_cc -c data.c main.c
  for letter in A B; do
    printf %s $letter > data
    has 'since its assembly reads other files' lto_cc main.o data.o -Wl,--perf,--lto-cache=cache -o prog
    exits "$(printf %d "'$letter")" ./prog
  done
done

# A macro or a loop may spell the directive. One that only fills in operands and labels cannot.
cat > main.c <<'EOF'
int main(void) { __asm__(".pushsection .rodata\n" TEXT "\n.popsection"); }
EOF
for mode in gcc llvm-thin; do
  use_lto $mode
  for text in '.macro embed how\n.\\how \"data\"\n.endm\nembed incbin' '.irp end,bin\n1: .inc\\end \"data\"\n.endr'; do
    lto_cc -DTEXT="\"$text\"" -c main.c
    for word in former latter; do
      echo $word > data
      lto_cc main.o -Wl,--lto-cache=cache -o prog
      has $word strings prog
    done
  done
  lto_cc -DTEXT='".macro put name, n\n\\name: .byte \\n\n.endm\nput one, 1"' -c main.c
  lto_cc main.o -Wl,--lto-cache=cache -o prog
  has ': cached' lto_cc main.o -Wl,--perf,--lto-cache=cache -o prog
done

echo 'void use(char *); int main(void) { char room[999]; use(room); return room[0]; }' > main.c
echo 'void use(char *room) { *room = 0; }' | object use
link() { lto_cc main.o use.o -Wl,--perf,--lto-cache=cache "$@" -o prog > work 2> warnings; }
for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  lto_cc -Wframe-larger-than=100 -c main.c 2> /dev/null
  link -Wframe-larger-than=100
  has 'frame size' cat warnings
  mv warnings expected
  link -Wframe-larger-than=100
  has ': cached' cat work
  cmp warnings expected
done

use_lto gcc
lto_cc -c main.c
link -fstack-usage -fcallgraph-info
mkdir first
mv prog.*.su prog.*.ci first
link -fstack-usage -fcallgraph-info
has 'partition 1: cached' cat work
for file in first/*; do cmp "$file" "${file#first/}"; done
for _ in 1 2; do
  rm -f notes
  link -fopt-info-all=notes
  [ -s notes ]
done

# The assembler and the specs are part of the compiler.
mkdir bin
for number in 1 2; do
  printf '#!/bin/sh\nexec %s --defsym by_as=%d "$@"\n' "$(command -v as)" $number > bin/as
  chmod +x bin/as
  link -Bbin
  same "$(address_of by_as prog)" $number
done
for number in 1 2; do
  printf '*asm:\n+ --defsym by_specs=%d\n' $number > extra.specs
  link -specs=extra.specs
  same "$(address_of by_specs prog)" $number
done

# So is a file that it is told to read, whether the link or an object tells it.
echo 'int main(void) { int n; __asm__("movl $VALUE, %0" : "=r"(n)); return n; }' > main.c
for mode in gcc gcc-unpartitioned; do
  use_lto $mode
  touch values.s
  lto_cc -Wa,values.s -c main.c
  for number in 1 2; do
    echo ".set VALUE, $number" > values.s
    link
    exits $number ./prog
  done
done

# The cache has Clang run the jobs in place of the plugin, which must change no outcome.
use_lto llvm-thin
echo 'void use(char *); int two(void); int main(void) { char room[999]; use(room); return two(); }' > main.c
echo 'int two(void) { return 2; }' > two.c
lto_cc -Wframe-larger-than=100 -c main.c two.c
for cache in --no-lto-cache --lto-cache=cache --lto-cache=cache; do
  refused 'frame size' lto_cc main.o two.o use.o -Wl,$cache,--fatal-warnings
  lto_cc main.o two.o use.o -Wl,$cache,-mllvm,-pass-remarks=inline 2> remarks
  has "'two' inlined into 'main'" cat remarks
done
