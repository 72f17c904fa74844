# Options take one dash or two, and values joined or apart.
# Targets: x86_64
echo '.globl begin; begin: ret' | assemble a
weld -shared a.o -soname libz.so.1 -e begin --hash-style=gnu -z now -o expected
weld --shared a.o -hlibz.so.1 -ebegin -hash-style gnu -znow -melf_x86_64 -oone
weld -Bshareable a.o -soname=libz.so.1 --entry=begin --hash-style gnu -z now -m elf_x86_64 --output two
cmp expected one
cmp expected two
weld -shared a.o
[ -x a.out ]
