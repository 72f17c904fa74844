# .ARM.exidx is sorted by address, ends where its code does, and follows that code through GC and ICF.
# Targets: armhf
assemble code <<'EOF'
.syntax unified; .thumb
.macro function name, section, unwinding:vararg
  .section \section, "ax"; .balign 4; .globl \name; .type \name, %function
  \name: .fnstart; \unwinding; nop; nop; .fnend
.endm
function ram, .ram, .save {r4, lr}
function a, .text.a, .save {r5, lr}
function same, .text.same, .save {r5, lr}
.section .text.bare, "ax"; .globl bare; bare: nop; nop
function b, .text.b, .save {r5, lr}
.section .text.c, "ax"; .globl unmarked; unmarked: nop; nop
function c, .text.c, .save {r5, lr}
function long1, .text.long1, .personality handler
function long2, .text.long2, .personality handler
function no, .text.no, .cantunwind
.section .text.handler, "ax"; .globl handler, _start; .type handler, %function; _start: handler: nop; nop
EOF
cat > board.ld <<'EOF'
SECTIONS {
  .ram 0x20000000 : AT(0x100) { *(.ram) }
  .text 0x1000 : { *(.text*) }
  .ARM.extab : { *(.ARM.extab*) }
  .ARM : { *(.ARM.exidx.text.c) *(.ARM.exidx*) }
}
EOF
# Prints each entry's address, and `-` if it cannot unwind, `@` if it is in .ARM.extab, or else `+`.
entries() { readelf -u "$1" | awk '/^0x/ { print $1, /cantunwind/ ? "-" : /@/ ? "@" : "+" }' | tr -d : | xargs; }
table='0x1000 + 0x1008 - 0x100c + 0x1010 - 0x1014 + 0x1018 @ 0x101c @ 0x1020 - 0x20000000 + 0x20000004 -'
weld -T board.ld code.o -o image
same "$(entries image)" "$table"
has '^ +EXIDX .* 0x00050 0x00050 R' readelf -lW image
same "$(readelf -u image | count 'Personality routine: 0x1025')" 2
weld -T board.ld code.o --no-merge-exidx-entries -o unmerged
has '0x1004 \+' entries unmerged

weld -r code.o -o joined.o
weld -T board.ld joined.o -o indirect
same "$(entries indirect)" "$table"
# -r joins the sections of one name, so it must mark the code that has no entries itself.
assemble unwinds <<< '.fnstart; .save {r4, lr}; nop; .fnend'
assemble lacks <<< nop
weld -r lacks.o unwinds.o lacks.o unwinds.o -o joined.o
weld -T board.ld joined.o -o indirect
same "$(entries indirect)" '0x1004 + 0x1008 - 0x100c + 0x1010 -'
weld -T board.ld code.o --emit-relocs -o emitted
same "$(entries emitted)" "$table"
same "$(readelf -rW emitted | sed -n "/'.rel.ARM'/,/^$/p" | count R_ARM_PREL31)" 12

weld -T board.ld code.o --gc-sections -e long2 -u b -o collected
same "$(entries collected)" '0x1000 + 0x1004 @ 0x1008 -'

# Functions fold only if they unwind alike.
weld code.o --icf=safe -e 0 -o folded
same "$(address_of same folded)" "$(address_of a folded)"
same "$(address_of long2 folded)" "$(address_of long1 folded)"
same "$(for name in a long1 no; do address_of $name folded; done | sort -u | wc -l)" 3

# A script may leave the table out, put it in .text, or not mention it.
sed 's/\.ARM : /\/DISCARD\/ : /' board.ld > other.ld
weld -T other.ld code.o -o other
lacks 'EXIDX' readelf -SlW other
sed '/\.ARM : /d; s/\*(.text\*)/& *(.ARM.exidx*)/' board.ld > other.ld
weld -T other.ld code.o -o other
has '\.text +PROGBITS +00001000 \w+ 000078' readelf -SW other
sed '/\.ARM : /d' board.ld > other.ld
weld -T other.ld code.o -o other
same "$(entries other)" "$table"

# SUBALIGN leaves no gaps in the table.
sed 's/\.ARM : /&SUBALIGN(16) /' board.ld > other.ld
weld -T other.ld code.o -o other
same "$(entries other)" "$table"

# A veneer does not borrow the entry of the function before it.
assemble caller <<< '.syntax unified; .thumb; .fnstart; .save {r4, lr}; bl ram; .fnend'
echo 'SECTIONS { .near 0x800 : { caller.o(.text) } }' | cat - board.ld > other.ld
weld -T other.ld caller.o code.o -o other
has '^0x800 \+ 0x804 - 0x1000 \+' entries other

sed 's/0x20000000/0x90000000/' board.ld > other.ld
refused 'code.o:\(.ARM.exidx.ram\+0x0\): .* reaches 1 GiB' weld -T other.ld code.o
assemble damaged <<< '.section .ARM.exidx, "a", %0x70000001; .word 0, 1'
refused 'damaged.o:.*unwind entries are damaged' weld code.o damaged.o
