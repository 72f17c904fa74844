# The map says what GNU ld's says of members, sections and symbols, in the same columns.
# Targets: x86_64
echo '.globl _start; .section .text.a_long_section_name, "ax"; _start: call helper; .section .text.unused, "ax"; nop' | assemble a
echo '.globl helper; .balign 16; helper: ret' | assemble helper
archive h helper.o
echo 'MEMORY { rom (rx) : o = 0x1000, l = 4K } SECTIONS { .text : { *(.text.a*) *(.text) end = .; } > rom }' > script
arguments=(-T script a.o libh.a -e _start --gc-sections --cref -o prog)
weld "${arguments[@]}" -Map=ours
ld.bfd "${arguments[@]}" -Map=theirs
essence() { grep -E 'libh|_start|helper|rom|long_section|unused|end =|^\.text|fill' "$1" | grep -vE ' 0x0 |LOAD'; }
same "$(essence ours)" "$(essence theirs)"
mkdir maps
weld "${arguments[@]}" -Map=maps
cmp ours maps/prog.map
same "$(weld "${arguments[@]}" -M)" "$(cat ours)"

weld -T script a.o libh.a -e _start --gc-sections --print-gc-sections -t -t -y helper > files 2> errors
same "$(xargs < files)" 'script a.o libh.a (libh.a)helper.o'
has "removing unused section '.text.unused' in file 'a.o'" cat errors
has 'a.o: reference to helper' cat errors
has 'libh.a\(helper.o\): definition of helper' cat errors
