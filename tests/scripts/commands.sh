# Commands that random scripts do not reach give the sections, symbols and bytes that GNU ld's do.
assemble a <<'EOF'
.globl _start, wanted; .text; _start: nop
.section .one, "ax"; one: .fill 5, 1, 1
.section .two, "ax"; two: .fill 9, 1, 2
.section .ro, "a"; ro: .byte 3
.section .rw, "aw"; rw: .dc.a provided
.section .init_array.20, "aw"; late: .dc.a 0
.section .init_array.3, "aw"; early: .dc.a 0
wanted = 0x77
.comm common, 24, 8
EOF
echo '.globl member, extra; .section .ro, "a"; member: extra: .byte 4' | assemble member
archive m member.o
echo '.ro : { *(.ro) }' > included

facts() (
  set +x
  objdump -hw "$1" | awk 'NR > 5 && $3 !~ /^0+$/ { print $2, $3, $4, /CONTENTS/ && /ALLOC/ ? $5 : "", /ALLOC/, /READONLY/ }' | sort
  nm "$1" | awk '{ print $3, $1, $2 ~ /[A-Z]/, $2 ~ /[aA]/ }'
  objdump -s -j .bytes "$1" 2> /dev/null | tail -n +5 || true
)
# For Arm, GNU ld adds empty sections of its own, which as orphans would move the others.
glue='.glue_7* .vfp11_veneer .v4_bx'
# agree SECTIONS [COMMANDS [OPTION...]]
agree() {
  echo "${2:-} SECTIONS { . = 0x1000; PROVIDE(provided = 5); .text : { *(.text) } $1 /DISCARD/ : { *(.comment .note* .*got* .*plt .rel* $glue) } }" > script
  weld -T script a.o libm.a "${@:3}" -o ours
  ld.bfd -T script a.o libm.a "${@:3}" -o theirs 2> /dev/null
  for file in ours theirs; do facts $file > $file.facts; done
  diff ours.facts theirs.facts
}

agree 'OVERLAY 0x4000 : AT(0x8000) { .one { *(.one) } .two { *(.two) } } after = .; a = __load_start_two; b = __load_stop_two; .ro : AT(0x9000) { *(.ro) }'
agree 'OVERLAY : { .one { *(.one) } .two { *(.two) } } > ram AT> rom .rw : { *(.rw) } > data' \
  'MEMORY { rom (rx) : o = 0x1000, l = 4K ram (w) : org = ORIGIN(rom) + 64K, len = 1K } REGION_ALIAS("data", ram)'
agree '.a : ONLY_IF_RO { *(.r?) } . = 0x2000; .b : ONLY_IF_RW { *(.r?) } .c : ONLY_IF_RO { *(.one) }'
agree '.w : { INPUT_SECTION_FLAGS(SHF_WRITE & !SHF_EXECINSTR) *(.r? .one) } .rest : { *(.r? .one) }'
agree '.m : { libm.a:(.ro) } .n : { :*.o(.ro) }' 'EXTERN(extra)'
agree '.m : { EXCLUDE_FILE(*libm.a) *(.ro) } .n : { *:member.o(.ro*) }' 'EXTERN(extra)'
agree '.init_array : { *(SORT_BY_INIT_PRIORITY(.init_array.*)) } .zeros : { *(COMMON) }'
agree 'INCLUDE included HIDDEN(h = .); PROVIDE_HIDDEN(unused = 1); x = 1; x += 2; x <<= 3; x |= 1; y = LOG2CEIL(x) + NEXT(16);'
agree 'wanted = DEFINED(wanted) ? wanted : 1; other = DEFINED(other) ? other : 2; z = SEGMENT_START("text-segment", 3);' '' -Ttext-segment=0x500
agree '.ro : { *(.ro) } > rom end = ORIGIN(rom) + LENGTH(rom); size = 0x300;' \
  'MEMORY { rom (rx) : o = DEFINED(base) ? base : 0x8000, l = DEFINED(size) ? size : 4K }' --defsym=base=0x2000
agree '.code : { *(.one .two) *(.init_array.*) } .rest : { *(.r?) }'
has '\.code +PROGBITS' readelf -SW ours
agree '.bytes : { BYTE(1) . += 3; SHORT(2) FILL(0xaabbcc) . += 7; LONG(_start) FILL(1 + 2) . += 5; QUAD(-1) } =0x90'
agree '.stack (INFO) : { . += 64; } .rw (READONLY) : { *(.rw .init*) } .ro (NOLOAD) : { *(.ro) } ASSERT(SIZEOF(.stack) == 64, "wrong")'
agree '.ro : { n = 5; m = n + 1; *(.ro) }' 'LD_FEATURE("SANE_EXPR")'
agree '.all : { *(.two .one .ro) }' '' --sort-section=name
agree '.ro : { *(.ro) }' '' --section-start=.ro=0x7000 -Ttext=0x2000
agree '.ro : { *(.ro) }' '' -Ttext=0x3000 --section-start=.ro=0x6000 --section-start=.text=0x2000 --section-start=.ro=0x7000
agree '.data : { *(.rw) } > ram AT> rom .more : ALIGN_WITH_INPUT { *(.init_array.*) } > ram AT> rom' \
  'MEMORY { rom (rx) : o = 0x1000, l = 4K ram (w) : o = 0x8001, l = 1K }'
same "$(weld -T script a.o --print-memory-usage)" "$(ld.bfd -T script a.o --print-memory-usage 2> /dev/null)"
weld -T script a.o --oformat binary -o ours
objcopy -O binary theirs theirs.bin
same "$(stat -c %s ours)" "$(stat -c %s theirs.bin)"

# A gap of more than one span of the writer's, and then a small section.
agree '.bytes : { *(.one) . = ALIGN(1M); *(.two) . += 300K; *(.ro) } =0xcc'
