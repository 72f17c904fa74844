# A Thumb branch that Cortex-A8 erratum 657417 would upset goes through a patch, and no other does.
# Targets: armhf
assemble branches <<'EOF'
.syntax unified; .thumb
// Makes a page that starts with `target`, and ends in the middle of `branch`.
.macro page name, before, branch, state=thumb
  .section .text.\name, "ax"; .balign 4096; .\state; .globl \name; .type \name, %function
  \name: adds r0, #1; bx lr
  .thumb; .globl try_\name; .type try_\name, %function
  try_\name: cmp r0, r0; b.w 1f
  .org 0xffa
  1: \before
  \branch
  bx r4
.endm
page jump, "add.w r1, r1, #1", "b.w jump"
page local, "add.w r1, r1, #1", "b.w .Llocal"; .Llocal = local
page call, "add.w r1, r1, #1", "bl call"
page exchange, "add.w r1, r1, #1", "bl exchange", arm
page taken, "add.w r1, r1, #1", "beq.w taken"
page untaken, "add.w r1, r1, #1", "bne.w untaken"
page narrow, "nop; nop", "b.w narrow"
page elsewhere, "add.w r1, r1, #1", "b.w jump"
page twice, "bne.w twice", "b.w twice"
page data, "bx r4; .short 0xf101", ".short 0xf7ff, 0xb800"
.text; .globl _start; .type _start, %function
_start: movs r0, #0
.irp name, jump, local, call, exchange, taken, untaken, narrow, elsewhere, twice, data
  adr r4, 1f + 1; bl try_\name; .balign 4; 1:
.endr
  movs r7, #1; svc 0
.section .text.data, "ax"; .org 0x1008
EOF
patched() { objdump -d "$1" | awk '/>:$/ { name = $2 } /ffe:.*cortex_a8/ { print name }' | tr -d '<>:' | xargs; }
weld branches.o -o fixed
exits 8 ./fixed
same "$(patched fixed)" 'try_jump try_local try_call try_exchange try_taken try_untaken'
ld.bfd branches.o -o expected
changed() { objdump -d "$1" | awk '/>:$/ { name = $2 } /ffe:.*\sb/ && !/<(jump|local|call|exchange|taken|untaken|narrow|twice)>/ { print name }' | xargs; }
same "$(changed fixed)" "$(changed expected)"

# -r keeps the mapping symbols that the workaround needs, even with -x.
weld -r -x branches.o -o joined.o
weld joined.o -o again
same "$(patched again)" "$(patched fixed)"

weld --no-fix-cortex-a8 branches.o -o plain
exits 8 ./plain
same "$(patched plain)" ''
