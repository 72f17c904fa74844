# Sections with SHF_LINK_ORDER follow the addresses of those that they describe, however those come about.
{
  echo '.globl _start'
  for name in b d a c; do
    printf '.section .text.%s,"ax"\n.globl %s\n%s: .zero 4\n' $name $name $name
    printf '.section .meta,"ao",%%progbits,.text.%s\nabout_%s: .byte 1\n' $name $name
  done
  printf '.section .meta,"a",%%progbits,unique,1\nabout_nothing: .byte 1\n_start = a\n'
} | assemble in
order() { nm -n image | sed -n 's/.* about_//p' | xargs; }

weld in.o -o image
same "$(order)" 'nothing b d a c'
echo 'SECTIONS { .meta 0x1000 : { *(.meta) } .text : { *(SORT(.text.*)) } }' > sorted.ld
weld -T sorted.ld in.o -o image
same "$(order)" 'nothing a b c d'
printf 'c\na\n' > first
weld --symbol-ordering-file=first in.o -o image
same "$(order)" 'nothing c a b d'
weld --reverse-sections in.o -o image
same "$(order)" 'nothing c a d b'
echo 'SECTIONS { .high 0x9000 : { *(.text.b) } .low 0x1000 : { *(.text.*) } .meta : { *(.meta) } }' > apart.ld
weld -T apart.ld in.o -o image
same "$(order)" 'nothing d a c b'

# One that describes a discarded section goes too, and so does one that describes that in turn.
assemble chain <<'EOF'
.globl _start
_start: .zero 4
.section .outer,"ao",%progbits,inner
outer: .byte 1
.section .inner,"ao",%progbits,gone
inner: .byte 1
.section .gone,"a"
gone: .byte 1
EOF
echo 'SECTIONS { .text 0x1000 : { *(.text) } /DISCARD/ : { *(.gone) } }' > discard.ld
weld -T discard.ld chain.o -o image
lacks 'outer|inner' readelf -S image
weld chain.o -o image
has '\.inner +PROGBITS .* AL ' readelf -SW image

# A note that is not loaded, such as a tracing probe's, keeps what it names. Debug information does not.
assemble probe <<'EOF'
.globl _start
_start: .zero 4
.section .stapsdt.base,"a"
base: .byte 0
.section .rodata.idle,"a"
idle: .byte 0
.section .note.stapsdt,"",%note
.long 0, 8, 3
.dc.a base
.section .debug_info
.dc.a idle
EOF
weld --gc-sections probe.o --why-live=base -o image > why
has ' base$' nm image
lacks idle nm image
has 'note.stapsdt' cat why
