# For bare metal, tail merging needs no -O2.
# Targets: armhf
assemble strings <<< '.globl _start; _start: .section .rodata.str1.1, "aMS", %progbits, 1; .asciz "weld", "ld"'
weld -m armelf strings.o -o firmware
has '\.rodata +PROGBITS +\w+ \w+ 000005 ' readelf -SW firmware
weld -m armelf_linux_eabi strings.o -o program
has '\.rodata +PROGBITS +\w+ \w+ 000008 ' readelf -SW program
