# Damaged unwind entries and Arm relocations link or are refused with a message, and never crash weld.
# Targets: armhf
assemble good <<'END'
.syntax unified; .globl _start, __aeabi_unwind_cpp_pr0, __aeabi_unwind_cpp_pr1
.thumb_func; _start: .fnstart; .save {r4, lr}; bl other; b.w other; .fnend
.arm; .type other, %function; other: .fnstart; bl _start; .personalityindex 1; .handlerdata; .fnend
__aeabi_unwind_cpp_pr0: __aeabi_unwind_cpp_pr1: bx lr
END
weld good.o -o prog

# In .rel.ARM.exidx, the first relocation is for the first entry's address.
while read -r offset bytes problem; do
  cp good.o bad.o
  printf %b "$bytes" | overwrite bad.o .rel.ARM.exidx "$offset"
  refused "bad.o:\(.ARM.exidx\+.*$problem" weld bad.o -o never
done <<'END'
0 \x02 unwind entries are damaged
0 \x04 unwind entries are damaged
0 \x0e outside
4 \x00 unwind entries are damaged
4 \x02 unwind entries are damaged
4 \xc8 is unknown
5 \xff symbol
END

# table CONTENTS
table() { assemble table <<< "code: nop; .section .ARM.exidx, \"ao\", %exidx, code; $1"; }
table '.reloc ., R_ARM_PREL31, code; .long 0, 1'
weld good.o table.o -o prog
for contents in '.long 0, 1' '.reloc ., R_ARM_PREL31, code; .long 0' '.reloc ., R_ARM_PREL31, code; .long 0, 1; .byte 0'; do
  table "$contents"
  refused 'table.o.*unwind entries are damaged' weld good.o table.o -o never
done

# Each type of relocation is tried on bytes that are not its instruction, or are too few for it.
set +x
modes=(--fix-v4bx-interworking '-shared --emit-relocs' -r)
for size in 2 4; do
  assemble any <<< ".globl _start; .thumb_func; _start: .reloc ., R_ARM_NONE, _start; .fill $size, 1, 0xff"
  table=$(readelf -rW any.o | awk '/at offset/ { print $6 }')
  for type in {1..138} 160; do
    printf -v byte '\\x%x' "$type"
    printf %b "$byte" | dd of=any.o bs=1 seek=$((table + 4)) conv=notrunc status=none
    # shellcheck disable=SC2086
    survives "type $type" weld any.o ${modes[(type + size) % 3]} -o out
  done
done
