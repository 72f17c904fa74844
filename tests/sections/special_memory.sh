# A section with SHF_GNU_MBIND starts a page, and has a segment that names its kind of memory.
printf '.globl _start\n_start: .zero 4\n.data\n.byte 1\n.section .mbind.data,"adw",%%progbits,3\nfast: .byte 1\n' | assemble a
weld -r a.o -o joined.o
for file in a.o joined.o; do
  weld $file -o image
  same $(($(address_of fast image) % 4096)) 0
  has 'GNU_MBIND\+0x3 ' readelf -lW image
done
