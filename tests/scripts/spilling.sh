# Sections that overflow a memory region spill to the next rule that matches them.
spill=--enable-non-contiguous-regions
at() { for pair in "$@"; do same "$(address_of "${pair%=*}" image)" $((${pair#*=})); done; }
assemble a <<'EOF'
.globl _start
_start: .zero 4
.section .d.a,"aw"
a: .fill 8, 1, 0xaa
.section .d.b,"aw"
b: .fill 16, 1, 0xbb
.section .d.c,"aw"
c: .fill 4, 1, 0xcc
EOF
# board SIZE STATEMENTS writes a script whose second bank has that size.
board() {
  echo "MEMORY { rom : o = 0x100, l = 16  A : o = 0x1000, l = 20  B : o = 0x2000, l = $1  C : o = 0x3000, l = 64 }
    SECTIONS { .text : { *(.text .data .bss) } >rom  $2 }" > board.ld
}
link() { weld -T board.ld a.o -o image "$@"; }

board 16 'one : { *(.d.*) } >A  two : { *(.d.*) } >B  three : { *(.d.*) } >C'
refused 'one does not fit in memory region A' link
link $spill $spill-warnings --emit-relocs 2> warnings
at a=0x1000 b=0x2000 c=0x3000
has 'a.o: section .d.c spills from one to three' cat warnings
same "$(count spills warnings)" 2
has cccccccc readelf -x three image
ld.bfd -T board.ld a.o $spill -o theirs
same "$(nm image | grep ' [abc]$')" "$(nm theirs | grep ' [abc]$')"

# The later rule decides the order, and a rule in the same region is passed over.
board 64 'one : { *(.d.*) } >A  same : { *(.d.*) } >A  two : { *(REVERSE(.d.*)) } >B'
link $spill
at a=0x1000 c=0x2000 b=0x2004

# Room is made for what follows and cannot move.
board 64 'one : { *(.d.*) } >A  .stack : { . += 16; } >A  two : { *(.d.*) } >B'
link $spill
at a=0x2000

# Here only the load region overflows.
board 64 'one : { *(.d.*) } >B AT>rom  two : { *(.d.*) } >B AT>C'
link $spill
at a=0x2000 b=0x2008
has 'two +00000014 +0*2008 +0*3000' objdump -h image

# Nothing is lost for want of room.
for last in '/DISCARD/ : { *(.d.*) }' 'two (NOLOAD) : { *(.d.*) } >C' 'two (INFO) : { *(.d.*) }'; do
  board 64 "one : { *(.d.*) } >A  $last"
  refused 'one does not fit in memory region A' link $spill
done
board 8 'one : { *(.d.*) } >A  two : { *(.d.*) } >B'
refused 'two does not fit in memory region B, which overflows by 12 bytes' link $spill

# A class takes its sections where it is defined, and spills without the option.
board 64 'CLASS(k) { *(.d.c) *(.d.b) *(.d.a) }  all : { *(.d.*) } >C  one : { CLASS(k) } >A  two : { CLASS(k) } >B'
link
at c=0x1000 b=0x1004 a=0x2000
board 64 'CLASS(k) { KEEP(*(.d.a)) *(.d.b) }  one : { INPUT_SECTION_FLAGS(!SHF_WRITE) CLASS(k) } >A  two : { CLASS(k) } >B'
link --gc-sections
at a=0x2000
lacks ' b$' nm image
board 64 'CLASS(k) { *(.d.*) }'
refused 'no output section refers to section class k' link
board 64 'one : { CLASS(k) } >C  CLASS(k) { *(.d.*) }'
refused 'no section class k is defined before this' link
board 64 'CLASS(k) { *(.d.a) }  CLASS(k) { *(.d.b) }'
refused 'section class k is defined twice' link
board 64 'CLASS(k) { *(.d.a) }  CLASS(l) { CLASS(k) }'
refused 'cannot refer to another' link

# NOCROSSREFS applies to where sections end up.
printf '%s\n' '.globl _start; _start:' '.section .d.a,"aw"; .long b; .zero 12' '.section .d.b,"aw"; b: .zero 8' | assemble a
board 64 'one : { *(.d.*) } >A  two : { *(.d.*) } >B'
echo 'NOCROSSREFS(one two)' >> board.ld
refused 'forbids this reference from one to .* in two' link $spill
