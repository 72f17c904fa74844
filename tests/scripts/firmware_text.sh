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

# The program has to write its variables.
assemble variable <<< '.data; .long 3'
sed 's/KEEP/*(.data) &/' script > with_data
weld -T with_data start.o variable.o -o out
has '\.text +PROGBITS .* WAX ' readelf -SW out

# A read-only orphan follows a .text that also holds the variables.
assemble all_in_one <<< '.globl _start, constant; _start: nop; .data; .long 1; .section .constant, "a"; constant: .long 2'
echo 'SECTIONS { .text 0 : { *(.text) *(.data) end = .; } }' > all_in_one.ld
weld -T all_in_one.ld all_in_one.o -o all_in_one
same "$(address_of constant all_in_one)" "$(address_of end all_in_one)"
