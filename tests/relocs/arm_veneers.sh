# Calls and jumps reach any address in either state, with only the instructions that the core has.
# Targets: armhf

# program FLAG... assembles a program that adds 1 in each far function, and exits with the sum.
program() {
  gcc -c -xassembler-with-cpp - -mfloat-abi=soft -o program.o "$@" <<'EOF'
.syntax unified
.macro function name, state, section
  .section \section, FLAGS; .\state; .balign 4; .globl \name; .type \name, %function
  \name:
.endm
.macro calls_from state
  function from_\state, \state, .text.near
  push {lr}
  .irp to, TARGETS
    bl \to
    .if JUMPS || \state == 0
      bl 1f; bl 2f; b 3f
      1: WIDE(b) \to
      2: cmp r0, r0; WIDE(beq) \to
      3:
    .endif
  .endr
  pop {r3}; bx r3
.endm
.macro callees state
  function near_\state, \state, .text.near; adds r0, r0, r1; bx lr
  function far_\state, \state, .far; adds r0, r0, r2; bx lr
.endm
arm = 0; thumb = 1
.irp state, STATES
  callees \state
  calls_from \state
.endr
function _start, thumb, .text.near
  movs r0, #0; movs r1, #1; movs r2, #1
  .irp state, STATES
    bl from_\state
  .endr
  bl missing
  movs r7, #1; svc 0
.weak missing
EOF
}
both=('-DSTATES=arm,thumb' '-DTARGETS=near_arm,near_thumb,far_arm,far_thumb') only=(-DSTATES=thumb '-DTARGETS=near_thumb,far_thumb')
narrow=(-DJUMPS=0 '-DWIDE(b)=b') wide=(-DJUMPS=1 '-DWIDE(b)=b')

# check CPU SUM FLAG... links at a fixed address, as position-independent code and as execute-only.
check() {
  for flags in '"ax"' '"0x20000006"'; do
    program -DFLAGS="$flags" "${@:3}"
    for pic in '' --pic-veneer; do
      weld $pic -Ttext=0x10000 --section-start .far=0x30fe0000 program.o -o program
      exits "$2" qemu-arm -cpu "$1" program
      [[ $flags == '"ax"' || $1 != cortex* ]] || lacks ' [$]d' readelf -sW program
      [ -z "$pic" ] || lacks 'word\s+0x30fe' objdump -d program
    done
  done
}
check ti925t 16 -march=armv4t "${both[@]}" "${narrow[@]}"
lacks 'blx|movw' objdump -d program
check arm926 16 -march=armv5te "${both[@]}" "${narrow[@]}"
lacks blx objdump -d program
has blx objdump -d "$(weld --no-fix-arm1176 program.o && echo a.out)"
check cortex-a8 24 -march=armv7-a "${both[@]}" "${wide[@]}"
has blx objdump -d program
# QEMU runs no Linux program on a Cortex-M, so the disassembly must show that one could.
check cortex-a8 2 -march=armv6s-m -mthumb "${only[@]}" "${narrow[@]}"
lacks 'movw|\.w\s|bx\s+pc' objdump -d program
check cortex-a8 2 -march=armv8-m.base -mthumb "${only[@]}" "${narrow[@]}"
lacks 'ldr\.w' objdump -d program
check cortex-a8 6 -march=armv7-m -mthumb "${only[@]}" "${wide[@]}"

# Veneers have GNU ld's names, disassemble properly, and are in the map.
program -DFLAGS='"ax"' -march=armv7-a "${both[@]}" "${wide[@]}"
weld -Ttext=0x10000 --section-start .far=0x30fe0000 program.o -Map=map
for name in __far_thumb_veneer __far_arm_from_thumb __near_thumb_from_arm; do
  has "FUNC +LOCAL .* $name" readelf -sW a.out
  has "0x0*$(printf %x $(($(nm a.out | awk -v name=$name '$3 == name { print "0x" $1; exit }') & ~1))) +$name" cat map
done
has 'ldr\.w\s+pc, \[pc\]' code_of __far_arm_from_thumb a.out
has 'word\s+0x30fe0000' code_of __far_arm_from_thumb a.out

# In 40 MiB of code, every function calls both ends, and neighbours share their veneers.
{
  echo '.syntax unified; .thumb; .globl _start; .type _start, %function; _start: movs r0, #0; b.w f1'
  echo '.type first, %function; first: adds r0, #1; bx lr'
  for i in {1..80}; do
    echo ".section .text.f$i, \"ax\"; .type f$i, %function; f$i: bl first; bl last"
    echo "cmp r0, r0; beq.w f$((i % 2 ? 81 - i : 83 - i)); .fill 1 << 19"
  done
  echo '.section .text.end, "ax"; .type f81, %function; f81: movs r7, #1; svc 0'
  echo '.type last, %function; last: adds r0, #2; bx lr'
} | assemble large
for kind in -no-pie '-pie --no-dynamic-linker'; do
  # shellcheck disable=SC2086
  weld $kind large.o -o large
  exits 240 ./large
  [ "$(nm large | count __first_veneer)" -le 2 ] || fail 'the veneers are not shared'
done

# A label that is no function keeps the caller's state. Code may be in a section of data.
assemble label <<'EOF'
.syntax unified; .thumb
.globl _start, label; .type _start, %function
_start: bl label
.section .far, "aw"
label: movs r0, #9; bl leave
.text
.type leave, %function
leave: movs r7, #1; svc 0
.section .far.code, "ax"; nop
EOF
echo 'SECTIONS { .text 0x10000 : { *(.text) } .far 0x20000000 : { *(.far*) } }' > far.ld
weld -T far.ld -e _start label.o -o label
exits 9 ./label
weld -T far.ld --thumb-entry=label label.o -o label
exits 9 ./label

# A script sees a Thumb function's address without its bit, and gives that to an alias.
assemble alias <<'EOF'
.syntax unified; .globl _start, real
.arm; _start: bl alias; bl later; mov r7, #1; svc 0
.thumb; .type real, %function; real: movs r0, #3; adds r0, #4; bx lr
EOF
echo 'SECTIONS { .text 0x10000 : { *(.text) . = ALIGN(4); table = .; LONG(real) LONG(real + 1) } }
  PROVIDE(alias = DEFINED(absent) ? absent : real); later = real + 2;' > alias.ld
weld -T alias.ld -e _start alias.o -o alias
exits 11 ./alias
has '10000100 11000100' objdump -s --start-address="$(address_of table alias)" alias

# Any other even address from the linker is Arm code, but an alias of a label is still a label.
assemble overlay <<'EOF'
.syntax unified; .thumb; .globl _start, label; .type _start, %function
_start: movs r0, #0; bl dot; bl address; bl __start_overlay; bl renamed; bl 1f; movs r7, #1; svc 0
1: b.w dot
label: adds r0, #10; bx lr
.section overlay, "ax"; .arm; add r0, r0, #1; bx lr
EOF
echo 'SECTIONS { .text 0x10000 : { *(.text) } overlay : { dot = .; *(overlay) } }
  address = ADDR(overlay); renamed = label;' > overlay.ld
for linker in ld.bfd weld; do
  $linker -T overlay.ld -e _start overlay.o -o overlay
  exits 14 ./overlay
done

# Armv4 has no BX.
assemble v4 -march=armv4t -mfloat-abi=soft <<< '.globl _start; _start: mov r0, #5; bl 1f; mov r7, #1; svc 0; 1: cmp r0, r0; bxne r0; bxeq lr'
for fix in --fix-v4bx --fix-v4bx-interworking; do
  weld $fix v4.o -o v4
  exits 5 qemu-arm -cpu sa1100 v4
done
has 'beq.*<__bx_r14>' objdump -d v4

# What cannot be done is an error that says where and why.
assemble arm_code -march=armv4t -mfloat-abi=soft <<< '.arm; .globl f; .type f, %function; f: bx lr'
assemble m_code -march=armv7-m -mthumb -mfloat-abi=soft <<< '.syntax unified; .globl _start; _start: nop; bl f'
refused 'm_code.o:\(.text\+0x2\): relocation R_ARM_THM_CALL against f goes to Arm code, but .* only Thumb' weld m_code.o arm_code.o
assemble rom -march=armv7-m -mthumb -mfloat-abi=soft <<< '.globl f; .type f, %function; .set f, 0x1000'
weld m_code.o rom.o
has 'bl\s+1000' objdump -d a.out
weld m_code.o --unresolved-symbols=ignore-all
has 'bl\s+0' objdump -d a.out
assemble huge <<< '.syntax unified; .thumb; .globl _start; _start: beq.w f; .fill 1 << 21'
refused 'huge.o:\(.text\+0x0\): relocation R_ARM_THM_JUMP19 against f is out of range: .* can go 1.0 MiB' weld huge.o --defsym f=0x30000000

# A Cortex-M's PLT is in Thumb state.
assemble m_library -march=armv7-m -mthumb -mfloat-abi=soft <<< '.syntax unified; bl puts; b.w puts'
weld -shared m_library.o -o m.so
has 'ldr\.w\s+pc, \[ip\]' objdump -d -j .plt m.so
lacks 'blx|from_thumb' objdump -d m.so
assemble m_library -march=armv6-m -mthumb -mfloat-abi=soft <<< '.syntax unified; bl puts'
refused 'needs a PLT' weld -shared m_library.o
