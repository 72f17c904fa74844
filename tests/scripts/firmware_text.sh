# Firmware often has its constructors and .eh_frame in .text. That does not make .text writable, and
# on Arm, where the start files' .eh_frame describes nothing, it takes no room.
{
  echo '.text; .globl _start; _start: .long 1'
  echo '.section .init_array, "aw"; .long 2'
  echo '.section .eh_frame, "a"; .long 0'
} | assemble start
echo 'SECTIONS { .text 0x10000 : { *(.text) KEEP(*(.init_array)) *(.eh_frame) } }' > script
weld -T script --error-rwx-segments start.o -o out
size=00000c
[ "$TARGET" != armhf ] || size=000008
has "\.text +PROGBITS +\w+ \w+ $size 00 +AX " readelf -SW out

# The dynamic loader has to write the list.
weld -T script -shared start.o -o out
has '\.text .* WAX ' readelf -SW out
