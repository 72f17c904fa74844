# A damaged SFrame table is an error. One that may be valid, but that weld cannot use, is left out.
# Targets: x86_64 aarch64
# shellcheck source=tests/sections/sframe.bash
source "${tests:?}/sections/sframe.bash"
with_sframe good 2 f16
with_sframe other 2 f24
change() { cp good.o bad.o && printf %b "$2" | overwrite bad.o .sframe "$1"; }

while read -r offset bytes problem; do
  change "$offset" "$bytes"
  refused "bad.o:\(.sframe\+0x0\): damaged SFrame table: .*$problem" weld -e f16 bad.o -o never
  weld -e f16 bad.o --discard-sframe -o prog
done <<'EOF'
0 \x00 magic number
2 \x03 bad relocation
8 \xff\xff\xff\xff does not fit in the section
16 \xff does not fit in the section
32 \x09 does not fit in section .text.f16
36 \xff\xff\xff\xff FREs do not fit
40 \x03 FREs do not fit
44 \x03 type of FRE
49 \x63 size of data word
EOF

while read -r offset bytes problem; do
  change "$offset" "$bytes"
  weld -e f16 bad.o other.o -o prog 2> warnings
  has "warning: bad.o: its SFrame table is left out: .*$problem" cat warnings
  lists prog 2 f24
done <<'EOF'
2 \x04 version 4
3 \x08 flags 0x8
4 \x04 ABI
20 \x01 relocations do not match
EOF

assemble short <<< '.section .sframe,"a"; .short 0xdee2'
refused 'short.o.*cut short' weld -e f16 good.o short.o -o never
assemble empty <<< '.section .sframe,"a"'
weld -e f16 empty.o good.o -o prog
lists prog 2 f16
