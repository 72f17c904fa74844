# Every Arm and Thumb instruction field gets the bits that GNU ld gives it, also after -r has moved
# its addend, and a value that does not fit is refused.
# Targets: armhf
assemble fields <<'EOF'
.syntax unified
.arch armv7-a
.fpu vfpv3
.macro with type, symbol, instruction:vararg
  .reloc ., R_ARM_\type, \symbol
  \instruction
.endm
.globl _start
.arm
_start:
.irp to, arm_before, arm_after, thumb_before, thumb_after, data_after
  movw r0, #:lower16:\to + 5; movt r0, #:upper16:\to - 4
  movw r1, #:lower16:\to - .; movt r1, #:upper16:\to - .
  .word \to, \to + 1, \to + 2, \to - ., \to - . + 1
  .word \to(target1)
  with PREL31, \to, .word 0x80000004
.endr
.irp to, arm_before, arm_after, data_after
  add r0, pc, #:pc_g0_nc:(\to - 8); add r0, r0, #:pc_g1_nc:(\to - 4); add r0, r0, #:pc_g2:(\to)
  add r0, pc, #:pc_g0_nc:(\to - 8); add r0, r0, #:pc_g1_nc:(\to - 4); ldr r1, [r0, #:pc_g2:(\to)]
  ldrd r2, r3, [r0, #:pc_g2:(\to + 4)]
  vldr d0, [r0, #:pc_g2:(\to + 8)]
.endr
.irp to, arm_before, arm_after, thumb_before, thumb_after, thumb_after + 4
  bl \to; blx \to
.endr
  b arm_after; bleq arm_before; bne arm_after + 8
  .short small + 2; .byte small + 1, 0
.thumb
.irp to, arm_before, arm_after, thumb_before, thumb_after
  bl \to; nop; bl \to; blx \to
  movw r0, #:lower16:\to + 5; movt r0, #:upper16:\to - 4
  movw r1, #:lower16:\to - .; movt r1, #:upper16:\to - .
  movs r0, #:upper8_15:\to; adds r0, #:upper0_7:\to; adds r0, #:lower8_15:\to; adds r0, #:lower0_7:\to
.endr
  b.w thumb_before; b.w thumb_after; bne.w thumb_before; beq.w next_thumb
  with THM_PC12, near, .inst.w 0xf85f0004
  with THM_ALU_PREL_11_0, near, .inst.w 0xf2af0004
  nop
  with THM_PC12, near, .inst.w 0xf85f0004
  with THM_ALU_PREL_11_0, near, .inst.w 0xf2af0004
  with THM_JUMP11, next_thumb, .inst.n 0xe7fe
  with THM_JUMP8, next_thumb, .inst.n 0xd0fe
  with THM_PC8, near, .inst.n 0x48ff
  with THM_PC8, near, .inst.n 0x48ff
.balign 4; .arm
  ldr r0, [pc, #:pc_g0:(near - 8)]; ldrh r0, [pc, #:pc_g0:(near - 8)]; add r0, pc, #:pc_g0:(near - 8)
EOF
assemble targets <<'EOF'
.syntax unified
.macro function name, state, section
  .section \section, "ax"; .\state; .balign 4; .globl \name; .type \name, %function
  \name: nop; nop
.endm
function next_thumb, thumb, .text
.globl near, data_after, small
near: .word 0
function arm_before, arm, .before
function thumb_before, thumb, .before
function arm_after, arm, .after
function thumb_after, thumb, .after
data_after: .word 0
small = 0x40
EOF
places=(--section-start .before=0x10000 -Ttext=0xa1230 --section-start .after=0xc5fff0 --no-fix-cortex-a8)
text_of() { objcopy -O binary -j .text "$1" text && od -Ax -tx4 -w4 text; }
ld.bfd "${places[@]}" fields.o targets.o -o expected
weld "${places[@]}" fields.o targets.o -o direct
diff <(text_of expected) <(text_of direct)
weld -r fields.o targets.o -o joined.o
weld "${places[@]}" joined.o -o indirect
diff <(text_of expected) <(text_of indirect)

# Armv8.1-M's branch future instructions, and CBZ, which no assembler relocates unasked.
m_profile=(-march=armv8.1-m.main -mthumb -mfloat-abi=soft)
assemble ahead "${m_profile[@]}" <<< '.globl ahead; .type ahead, %function; ahead: nop'
assemble behind "${m_profile[@]}" <<< '.globl behind; .type behind, %function; behind: .fill 0x7f6'
assemble future "${m_profile[@]}" <<'EOF'
.syntax unified; .globl _start
_start:
.irp to, ahead, behind
  bf 1f, \to; bfl 1f, \to; bfcsel 1f, \to, 2f, eq
  nop
  1: b.n 2f
  2: nop
.endr
  .reloc ., R_ARM_THM_JUMP6, ahead; .inst.n 0xb3f0; nop; nop; nop
EOF
weld -Ttext=0x8000 behind.o future.o ahead.o -o future
same "$(objdump -d future | count '\sbf.*<(ahead|behind)>')" 6
has 'cbz\s+r0, \w+ <ahead>' objdump -d future

# Under -r, an addend from a section's start grows by what comes before the section.
assemble first <<< '.data; .fill 0x100'
assemble second <<'EOF'
.globl _start
_start: .reloc ., R_ARM_MOVW_ABS_NC, .data; movw r0, #4
        .reloc ., R_ARM_MOVT_ABS, .data; movt r0, #4
.data; .word 0, 0
EOF
weld -r first.o second.o -o joined.o
weld -Tdata=0x1234ff00 joined.o -o moved
has 'movw\s+r0, #4\b' objdump -d moved
has 'movt\s+r0, #4661\b' objdump -d moved
assemble first <<< '.data; .fill 0x8000'
refused 'R_ARM_MOVW_ABS_NC .* needs an addend of 32772 under -r' weld -r first.o second.o

# too_far PATTERN INSTRUCTION
too_far() {
  assemble far <<< ".syntax unified; .globl _start; _start: $2"
  refused "far.o:\(.text\+0x0\): relocation $1" weld "${places[@]}" far.o targets.o
}
too_far 'R_ARM_LDR_PC_G0 .* cannot encode an offset of' 'ldr r0, [pc, #:pc_g0:(data_after)]'
too_far 'R_ARM_ALU_PC_G1 .* cannot encode' 'add r0, pc, #:pc_g1:(data_after)'
too_far 'R_ARM_THM_JUMP11 .* can go 2.0 KiB' '.thumb; .reloc ., R_ARM_THM_JUMP11, thumb_after; .inst.n 0xe7fe'
too_far 'R_ARM_THM_JUMP8 .* between Thumb code and Arm' '.thumb; .reloc ., R_ARM_THM_JUMP8, arm_after; .inst.n 0xd0fe'
too_far 'R_ARM_ABS16 .* out of range' '.short data_after'

# TARGET2 follows the platform, and either can be chosen.
assemble target2 <<< '.globl _start, type; _start: .word type(target2), type(target1); type: .word 0'
words() { weld -Ttext=0x8000 "$@" target2.o && objcopy -O binary -j .text a.out text && od -An -tx4 -N8 text | xargs; }
same "$(words)" '00000008 00008008'
same "$(words -m armelf --target2=abs --target1-rel)" '00008008 00000004'
same "$(words -m armelf_linux_eabi --section-start .got=0x9000)" '00001000 00008008'
same "$(words --dynamic-linker /lib/ld.so --section-start .got=0x9000)" '00001000 00008008'
same "$(words -m armelf_linux_eabi --target2=rel)" '00000008 00008008'

# Firmware keeps the start of the GOT's output section in r9, whatever comes first there.
assemble got <<< '.globl _start; _start: .word v(GOT), v(GOTOFF), _GLOBAL_OFFSET_TABLE_ - .; .data; .word 1; v: .word 2'
echo 'SECTIONS { .text 0x100 : { *(.text) } .got 0x2000 : { *(.data) *(.got.plt) *(.got) } }' > got.ld
weld -T got.ld got.o -o got
objcopy -O binary got image
read -r entry offset distance < <(od -An -tu4 -N12 image)
same "$offset $distance" "4 $((0x2000 - 0x108))"
same "$(od -An -tx4 -j $((0x2000 - 0x100 + entry)) -N4 image | xargs)" 00002004

# Code built with -frwpi finds its variables from the start of their segment, which is in r9.
use_new_clang
echo 'int first = 1, second = 2; int get(void) { return second; }' |
  "$CLANG" --target=thumbv7m-none-eabi -frwpi -O2 -g -c -xc - -o rwpi.o
weld -e get -Tdata=0x20000100 rwpi.o
has 'movw\s+r0, #4\b' objdump -d a.out

# Big-endian input is refused by name.
as -EB -o big.o <<< nop
refused 'big.o: .*not little-endian' weld target2.o big.o
refused 'big.o: .*not little-endian' weld big.o
