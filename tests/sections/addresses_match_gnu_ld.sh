# Thousands of sections of random sizes and alignments are packed exactly as GNU ld packs them.
RANDOM=3
set +x
for i in $(seq 3000); do
  echo ".section .text.s$i,\"ax\"; .p2align $((RANDOM % 50 ? RANDOM % 4 : RANDOM % 9)); s$i: .skip $((RANDOM % 40 + 1))"
done > many.s
set -x
echo ".text; .globl _start; _start: $RETURN" >> many.s
assemble many < many.s
weld -Ttext=0x500000 many.o -o ours
ld.bfd -Ttext=0x500000 many.o -o theirs
for file in ours theirs; do nm $file | grep ' t s' > $file.symbols; done
same "$(wc -l < ours.symbols)" 3000
cmp ours.symbols theirs.symbols
