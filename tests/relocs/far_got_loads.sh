# A load from the GOT stays one if the layout puts its symbol out of a direct reference's reach.
# Targets: x86_64 aarch64
if [ "$TARGET" = x86_64 ]; then
  load() { echo "mov $1@GOTPCREL(%rip), %rax"; }
  finish="mov (%rax), %edi; mov \$60, %eax; syscall"
else
  load() { echo "adrp x0, :got:$1; ldr x0, [x0, :got_lo12:$1]"; }
  finish='ldr w0, [x0]; mov x8, 93; svc 0'
fi
echo ".globl _start; _start: $(load near); $(load far); $finish; .data; .globl near; near: .long 1" | assemble start
echo '.section .far, "aw"; .globl far; far: .long 7' | assemble far
weld start.o far.o --section-start=.far=0x300000000 -o prog
exits 7 ./prog
weld start.o '--defsym=far=near+0x300000000' -o prog
objcopy -O binary -j .got prog got
has "$(printf %016x "$(address_of far prog)")" od -An -tx8 got
[ "$TARGET" = x86_64 ] || exit 0

# The others are still relaxed, and a kernel's script may insist on that.
weld start.o far.o --section-start=.far=0x300000000 -pie -o prog
has 'lea .*<near>' objdump -d prog
same "$(readelf -rW prog | grep -c RELATIVE)" 1
echo 'SECTIONS { . = 0xffffffff81000000; .text : { *(.text) } .data : { *(.data .far) } .got : { *(.got) }
  ASSERT(SIZEOF(.got) == 0, "there is a GOT") }' > script
weld -T script start.o far.o -o kernel
