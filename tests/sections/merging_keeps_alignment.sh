# Of two copies of a piece, the one that is kept is aligned enough for both.
assemble a <<'EOF'
.globl _start, loose, strict; _start: nop
.section .rodata.str1.1,"aMS",%progbits,1; .asciz "x"; loose: .asciz "same"
.section .rodata.str1.32,"aMS",%progbits,1; .balign 32; .asciz "y"; .balign 32; strict: .asciz "same"
EOF
weld a.o -o prog
same "$(address_of loose prog)" "$(address_of strict prog)"
same $(($(address_of strict prog) % 32)) 0
