# What is wrong with a script, or with the layout that it gives, is said with its place or its size.
echo '.globl _start; _start: .long far; .fill 100; .section .far, "ax"; far: .long 0; .data; .fill 40' | assemble a
check() { printf '%b' "$1" > script && refused "$2" weld -T script a.o "${@:3}"; }

check 'SECTIONS {\n  .text : { *(.text }\n}' "script:2:21: expected a section name or '\)', but found '}'"
same "$(tail -n 2 errors)" "$(printf '    .text : { *(.text }\n%22s^' '')"
check 'x = 1 +\n\t(2 / (1 - 1));' 'script:2:5: this divides by zero'
check 'x = y;' 'script:1:5: undefined symbol: y'
check 'x = y; y = x;' 'undefined symbol: y'
check 'x = ADDR(.none);' 'script:1:5: there is no output section .none'
check 'ASSERT(SIZEOF(.text) < 10, "too much code")' 'script:1:1: too much code'
check 'SECTIONS { .text : { *(.text) . = 4; } }' 'script:1:35: this moves the location counter backwards'
check 'SECTIONS { .d 0 : { . += ~5; QUAD(1) } =0x90 }' 'section .d does not fit in the address space'
check 'SECTIONS { .text 0 : { . = ~0; *(.text) } =0x90 }' 'section .text does not fit in the address space'
check 'SECTIONS { .text : { *(.text) . += SIZEOF(.text) + 1; } }' 'the layout does not settle'
check 'INCLUDE script' 'script:1:1: INCLUDE nests more than 16 deep; does script include itself'
check 'INCLUDE nothing' 'script:1:1: cannot find nothing'
check 'SECTIONS { .x : { } } INSERT AFTER .none' 'INSERT names the output section .none, which does not exist'
check 'PHDRS { a PT_LOAD; } SECTIONS { .text : { *(.text) } :b }' 'PHDRS has no segment b'
check 'SECTIONS { .text 0x100 : { *(.text) } .data 0x110 : { *(.data) } }' 'sections .text \[0x100, 0x167\] and .data \[0x110, 0x137\] overlap'
weld -T script a.o --no-check-sections
check 'SECTIONS { .text : { *(.text .far) } .data 0x900 : AT(8) { *(.data) } }' 'overlap where they are loaded'
# The second section of an overlay may start anywhere in the memory that the overlays share.
echo 'SECTIONS { .text 0x100 : { *(.text) } .far 0x100 : AT(0x1000) { *(.far) } .data 0x110 : AT(0x2000) { *(.data) } }' > script
weld -T script a.o
check 'NOCROSSREFS(.text .far)' 'forbids this reference from .text to .?far in .far'
check 'NOCROSSREFS_TO(.far .text)' 'forbids this reference'
echo 'NOCROSSREFS_TO(.text .far)' > script
weld -T script a.o
check 'SECTIONS { .text : { *(.text) } }' 'a.o: no rule of the linker script places section .far' --orphan-handling=error
refused 'refers to a section that was discarded' weld -T script a.o --orphan-handling=discard

memory='MEMORY { rom : o = 0, l = 128  ram : o = 4K, l = 4K }'
check "$memory SECTIONS { .text : { *(.text .far) } > rom .data : { *(.data) } > ram AT> rom }" \
  'section .data does not fit in memory region rom, which overflows by 20 bytes'
has '^ +104 bytes: .text of a.o' cat errors
check "$memory SECTIONS { .text : { *(.text) } > flash }" 'there is no memory region flash'
check "$memory SECTIONS { .text : { *(.text) } }" 'no memory region takes section .text'
