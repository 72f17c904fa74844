# The members of a group live together, and a linked section lives with the one it describes.
assemble a <<EOF
.globl _start; _start: $CALL used; .dc.a __start_meta
.section .text.used,"axG",%progbits,g,comdat; used: $RETURN
.section .rodata.used,"aG",%progbits,g,comdat; in_live_group: .byte 0
.section .text.idle,"axG",%progbits,h,comdat; idle: $RETURN
.section .rodata.idle,"aG",%progbits,h,comdat; in_dead_group: .byte 0
.section meta,"ao",%progbits,used; about_used: .dc.a used
.section meta,"ao",%progbits,idle; about_idle: .dc.a idle
EOF
weld --gc-sections a.o -o prog
same "$(nm prog | grep -oE '(in|about)_.*|idle' | xargs)" "about_used in_live_group"
