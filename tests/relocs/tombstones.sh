# -z dead-reloc-in-nonalloc chooses what a non-alloc section gets for a discarded symbol.
assemble main <<END
.section .text._start,"ax"; .globl _start; _start: $CALL one; $CALL two
.section .text.one,"ax"; one: $RETURN
.section .text.two,"ax"; two: $RETURN
.section .text.unused,"ax"; unused: nop; $RETURN
.section .debug_info; .4byte unused + 1, two
.section .debug_line; .4byte unused, two
.section .debug_ranges; .4byte unused
.section .table; .dc.a unused
END
words() {
  objcopy --dump-section "$1=contents" prog /dev/null
  od -An -tx4 contents | xargs
}
link() { weld main.o --gc-sections "$@" -o prog; }
at() { printf %08x "$(address_of "$1" prog)"; }

link -z 'dead-reloc-in-nonalloc=.debug_[il]*=42' -z dead-reloc-in-nonalloc=.debug_line=7
same "$(words .debug_info)" "0000002a $(at two)"
same "$(words .debug_line)" "00000007 $(at two)"
same "$(words .debug_ranges)" 00000001
has '^00000000( 00000000)?$' words .table

link -z 'dead-reloc-in-nonalloc=*=0xffffffffffffffff' --icf=all
same "$(words .debug_info)" 'ffffffff ffffffff'
same "$(words .debug_line)" "ffffffff $(at one)"
has '^ffffffff( ffffffff)?$' words .table

weld -r -e _start --gc-sections main.o -z 'dead-reloc-in-nonalloc=*=0xffffffffffffffff' -o partial.o
weld partial.o -o prog
same "$(words .debug_ranges)" ffffffff

refused "needs GLOB=VALUE, not '.table'" link -z dead-reloc-in-nonalloc=.table
refused "dead-reloc-in-nonalloc.*'x'" link -z dead-reloc-in-nonalloc=.table=x
