# Thunks and the patches for errata have symbols, and are in the map.
# Targets: aarch64
assemble main <<'END'
.globl _start, far
_start: bl far; bl far + 4; bl own
  .balign 4096
  .rept 1019; nop; .endr
  mov x2, sp
moves: ldr x1, [x2]; madd x3, x4, x5, x6
  adrp x0, _start; ldr x1, [x2]; ldr x3, [x0, 8]
  mov x8, 93; mov x0, 7; svc 0
  .word 0
.section .far,"ax"
.type own, %function
far: nop; ret
own: ret
END
link() { weld main.o --fix-cortex-a53-843419 --fix-cortex-a53-835769 --section-start=.far=0x20000000 "$@" -o prog; }
thunks() { nm -nS prog | awk '$4 ~ /^__(AArch64|Cortex)/ { print $3, $2 + 0 == 8 ? 8 : substr($2, 15), $4 }' | xargs; }
moved() { printf %X $(($(address_of moves prog) + $1)); }

link -Map=map
exits 7 ./prog
same "$(thunks)" "t 0c __AArch64ADRPThunk_far t 0c __AArch64ADRPThunk_far+0x4 t 0c __AArch64ADRPThunk_own \
t 8 __CortexA53835769_$(moved 4) t 8 __CortexA53843419_$(moved 16)"
has 'bl.*<__AArch64ADRPThunk_own>' objdump -d prog
has 'br\s+x16' code_of __AArch64ADRPThunk_far prog
has madd code_of "__CortexA53835769_$(moved 4)" prog
has "^ .text.stub +0x0*$(printf %x "$(address_of __AArch64ADRPThunk_far prog)") +0x3c linker stubs" cat map
has "0x0*$(printf %x "$(address_of __AArch64ADRPThunk_own prog)") +__AArch64ADRPThunk_own$" cat map
well_formed prog

link -z force-bti --section-start=.far=0x900000000 2> /dev/null
has 't 1c __AArch64AbsLongThunk_own .* t 8 __AArch64BTIThunk_own' thunks
link --emit-relocs
has 'R_AARCH64_CALL26 +0+20000000 far \+ 4' readelf -rW prog
link -z unique-symbol
has '__AArch64ADRPThunk_own\.0 ' thunks
printf '_start\n__AArch64ADRPThunk_own\n' > retained
link --retain-symbols-file=retained
same "$(thunks)" 't 0c __AArch64ADRPThunk_own'
link -x
same "$(thunks)" ''
link -s -Map=map
lacks symtab readelf -SW prog
has __AArch64ADRPThunk_own cat map
link -s --separate-debug-file
has __AArch64ADRPThunk_own nm prog.dbg
