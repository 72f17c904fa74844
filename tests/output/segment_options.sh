# The options that shape segments and headers.
object main -fPIC <<'EOF'
const char text[] = "*";
const char *const pointer = text;
int zero;
int main(void) { return **(const char *const volatile *)&pointer + zero; }
EOF
link() { cc main.o -o prog "$@" && exits 42 ./prog; }
loads() { readelf -lW prog | awk '$1 == "LOAD" { flags = ""; for (i = 7; i < NF; i++) flags = flags $i; print flags }' | xargs; }
# No page of the file is in two segments.
has_separate_pages() {
  local end=0 offset size align
  while read -r _ offset _ _ size _ align; do
    [ $((offset & -${align##* })) -ge $end ]
    end=$((offset + size))
  done <<< "$(readelf -lW prog | grep LOAD)"
}

for kind in "${KINDS[@]}"; do
  link "$kind" -Wl,-z,separate-loadable-segments
  same "$(loads)" 'R RE R RW'
  has_separate_pages
  same "$(readelf -lW prog | count 'LOAD +0x[0-9a-f]*000 0x[0-9a-f]*000 ')" 4

  link "$kind" -Wl,-z,nosectionheader,--build-id,--gdb-index -g
  has 'Number of section headers: +0$' readelf -h prog
  has 'Start of section headers: +0 ' readelf -h prog
  same "$(count 'GCC: \(|shstrtab' prog)" 0
done
link -Wl,-z,nosectionheader,-z,sectionheader
has ' main$' nm prog
refused 'nosectionheader cannot be combined with -r' weld -r -z nosectionheader main.o

link -Wl,--rosegment
same "$(loads)" 'R RE RW'
has_separate_pages
link -Wl,--no-rosegment
same "$(loads)" 'RE RW'
link -Wl,-z,separate-loadable-segments,--no-rosegment
same "$(loads)" 'RE RW'
has_separate_pages

link -Wl,--spare-program-headers=30
same "$(readelf -lW prog | grep -E '^ +[A-Z_]+ +0x' | tail -n 30 | count NULL)" 30
refused 'must be less than' weld main.o --spare-program-headers=0xffffffffff

echo ".globl _start; _start: $(exit_code 42); .section .rodata; .long 1" | assemble start
weld -m "$EMULATION" start.o --execute-only -o prog
same "$(loads)" 'R E R'
exits 42 ./prog
weld -m "$EMULATION" start.o --execute-only --no-execute-only -z separate-code -o prog
same "$(loads)" 'R RE R'
echo 'SECTIONS { .text 0x10000 : { *(.text .rodata) } }' > mixed.ld
refused 'start.o: section .rodata is data, and --execute-only makes .text unreadable' weld start.o --execute-only -T mixed.ld
echo 'SECTIONS { .text 0x10000 : { *(.text) } .rodata : { *(.rodata) } }' > close.ld
refused 'cannot hide section .text, which shares a segment with .rodata' weld start.o --execute-only -T close.ld

if [[ $TARGET == aarch64 || $TARGET == armhf ]]; then
  echo ".section .text.pure,\"axy\",%progbits; .globl _start; _start: $(exit_code 42)" | clang-22 -c -xassembler - -o pure.o
  echo "$RETURN" | assemble readable
  weld -r pure.o -o again.o
  weld -m "$EMULATION" again.o -z separate-code -o prog
  same "$(loads)" 'R E'
  exits 42 ./prog
  weld -m "$EMULATION" pure.o readable.o -z separate-code -o prog
  same "$(loads)" 'R RE'
fi
