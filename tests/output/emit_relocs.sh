# --emit-relocs gives each relocation its final place, and a symbol and addend that agree with it.
assemble a <<'EOF'
.globl _start; _start: nop
.section .rodata.str1.1, "aMS", %progbits, 1; .string "one"
.data; .dc.a 0
EOF
assemble b <<'EOF'
.section .rodata.str1.1, "aMS", %progbits, 1; .string "one"; .Ltwo: .string "two"
.data; .globl table; table: .dc.a _start + 1, .Ltwo, local
local: .byte 0
EOF
weld -q -x a.o b.o -o prog
table=$(address_of table prog)
if [ "$REL" = rel ]; then # The addends are gone, since they were in the contents.
  has "^0*$(printf %x "$table") .* _start$" readelf -rW prog
  same "$(readelf -rW prog | count 'R_(386_|ARM_ABS)32')" 3
  exit
fi
objcopy -O binary -j .data prog data
count=0
while read -r offset _ _ value _ _ addend; do
  same $((0x$value + 0x$addend)) "$(od -An -td8 -j $((0x$offset - table + 8)) -N8 data | xargs)"
  count=$((count + 1))
done < <(readelf -rW prog | grep -E 'R_.*64')
same $count 3
refused 'needs the symbol table' weld -q -s a.o
