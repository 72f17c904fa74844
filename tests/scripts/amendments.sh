# OVERWRITE_SECTIONS and --section-ordering-file change some output sections, and keep the rest.
at() { for pair in "$@"; do same "$(address_of "${pair%=*}" image)" $((${pair#*=})); done; }
assemble a <<'EOF'
.globl _start
_start: .zero 4
.section .d.a,"aw"
a: .long 1
.section .d.b,"aw"
b: .long 2
.section .d.c,"aw"
c: .long 3
EOF
echo 'SECTIONS { .text 0x1000 : { *(.text) } one 0x2000 : { *(.d.*) } two 0x3000 : { old = .; *(.none) } }' > board.ld

# The new description has the old one's position, and its rules are tried first.
echo 'OVERWRITE_SECTIONS { two 0x4000 : { new = .; *(.d.a) } }' > over.ld
for scripts in '-T board.ld -T over.ld' '-T over.ld -T board.ld' '-T over.ld -dT board.ld' '-T board.ld over.ld'; do
  read -ra options <<< "$scripts"
  weld "${options[@]}" a.o -o image
  at b=0x2000 a=0x4000 new=0x4000
  lacks ' old$' nm image
done
echo 'OVERWRITE_SECTIONS { three : ALIGN(16) { *(.d.a) end = .; } }' > over.ld
weld -T board.ld -T over.ld a.o -o image
at b=0x2000 a=0x2010 end=0x2014

printf '%s\n' 'one : { *(.d.c) }' 'one : { mark = .; a.o(.d.b) }' > order
weld -T board.ld --section-ordering-file order a.o -o image --dependency-file=deps
at c=0x2000 mark=0x2004 b=0x2004 a=0x2008
has order cat deps
echo '.nowhere : { *(.d.a) }' > order
refused 'order:1:1: the linker script has no output section .nowhere' weld --section-ordering-file order a.o
printf '.text.a\n.text.b\n' > order
refused 'order: a list of section names, as gold reads' weld --section-ordering-file order a.o

# Both work with the built-in layout, which keeps its own rules and symbols.
object main -ffunction-sections <<'EOF'
int total;
extern int table_start[], table_end[];
__attribute__((section(".table"), used)) static int entries[] = {1, 2};
__attribute__((constructor)) void usual(void) { total *= 10; }
void early(void) { total = 4; }
__attribute__((section(".early"), used)) static void (*first)(void) = early;
int main(void) { return total + (table_end - table_start); }
EOF
cat > over.ld <<'EOF'
OVERWRITE_SECTIONS {
  .table : { table_start = .; KEEP(*(.table)) table_end = .; }
  .init_array : { KEEP(*(.early)) }
  .text : { *(.text.early) }
}
EOF
echo '.text : { *(.text.main) }' > order
echo usual > symbols
for kind in "${KINDS[@]}"; do
  cc "$kind" main.o -Wl,-T,over.ld,--section-ordering-file,order,--symbol-ordering-file,symbols,--gc-sections -o prog
  exits 42 ./prog
  same "$(nm -n prog | awk '$3 ~ /^(main|early|usual|_start)$/ { print $3 }' | xargs)" 'main early usual _start'
  lacks '\] \.text\.' readelf -SW prog
done
