# Bare metal gets no padding for RELRO unless it asks.
# Targets: armhf
assemble start <<< '.globl _start; _start: nop; .section .init_array, "aw"; .long 0; .data; .long 1'
weld -m armelf start.o -o plain
lacks GNU_RELRO readelf -lW plain
weld -m armelf -z relro start.o -o asked
has GNU_RELRO readelf -lW asked
[ "$(address_of _edata plain)" -lt "$(address_of _edata asked)" ]
weld -m armelf_linux_eabi start.o -o linux
has GNU_RELRO readelf -lW linux
