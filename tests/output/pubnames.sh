# --gdb-index reads a list of public names from its object, and refuses one that is damaged.
# Targets: x86_64 riscv64

# list LENGTH UNIT makes list.o, with an empty unit and one name. Each argument fills that field.
list() {
  assemble list <<EOF
.globl _start; _start: nop
.section .debug_abbrev; .byte 1, 0x11, 0, 0, 0, 0
.section .debug_info; unit: .long 8; .short 4; .long .debug_abbrev; .byte 8, 1
.section .debug_gnu_pubnames
length: $1
first: .short 2
$2; .long 12
.long 11; .byte 0x30; .asciz "wanted"; .long 0
last:
EOF
}
has_name() {
  weld --gdb-index list.o -o prog
  has ' wanted: 0 \[global, function\]' readelf --debug-dump=gdb_index prog
}
is_refused() {
  echo old > prog
  refused "$1" weld --gdb-index list.o -o prog
  same "$(cat prog)" old
}

list '.long 26' '.long unit'
has_name
if [ "$(readelf -h list.o | count RISC-V)" = 1 ]; then
  list '.long 0; .reloc length, R_RISCV_ADD32, last; .reloc length, R_RISCV_SUB32, first' '.long unit'
  has_name
fi
for length in 3 18 27; do
  list ".long $length" '.long unit'
  is_refused 'list.o:\(.debug_gnu_pubnames\+0x0\): this list of public names is damaged'
done
list '.long 26' '.long far'
printf 'far = 0x100000000;' > far
refused 'out of range' weld --gdb-index list.o far -o prog
same "$(cat prog)" old
