# The report says what fills each memory region, in figures that agree with GNU ld's.
variable() { printf '.section %s\n.globl %s\n%s: .zero %s\n.size %s, %s\n' "$1" "$2" "$2" "$3" "$2" "$3"; }
{
  variable .text _start 64
  variable .data counter 20
  variable .bss buffer 256
  variable '.noinit, "aw"' kept 8
  variable '.one, "a"' small 16
  variable '.two, "a"' large 48
  variable '.config, "a"' serial 4
  variable '.tbss, "awT", %nobits' own 4
  echo '.comm shared, 32, 4'
} | assemble main
{ variable .rodata table 100 && echo '.comm shared, 96, 4'; } | assemble table
archive table table.o

# script FLASH_LENGTH RAM_LENGTH STATEMENTS
script() {
  cat > script <<END
MEMORY { FLASH : o = 0x8000, l = $1  RAM : o = 0x20000, l = $2  SPARE : o = 0x30000, l = 1K }
EXTERN(table)
SECTIONS {
  .text : { *(.text) } >FLASH
  .rodata : ALIGN(128) { *(.rodata) } >FLASH
  $3
  /DISCARD/ : { *(*) }
}
END
}
link=(-T script main.o libtable.a --print-memory-usage -o prog)
reports=(--report=report.{json,txt})
list_facts() { python3 -B "${tests:?}/reports/regions.py" report.json "$1" > facts; }
agree() {
  ld.bfd "${link[@]}" > theirs
  weld "${link[@]}" "${reports[@]}" > ours
  list_facts theirs
  list_facts ours
  python3 -B "$tests/reports/check.py" report.json prog
}
rows() { sed -n "s/^$1 section //p" facts; }
holds() { for fact; do grep -qxF -- "$fact" facts || fail "no '$fact' in: $(cat facts)"; done; }

usual='.data : { *(.data) } >RAM AT>FLASH
  .tbss : { *(.tbss) } >RAM
  .bss : ALIGN(32) { *(.bss) *(COMMON) } >RAM
  .noinit (NOLOAD) : { *(.noinit) } >RAM
  .stack : { . = . + 0x600; } >RAM'
script 1K 4K "$usual"
agree
same "$(rows FLASH)" '0x00008000 .text stored 64 64
0x00008040 (gap) gap 64 64
0x00008080 .rodata stored 100 100
0x000080e4 .data load_image 20 20
0x000080f8 (free) free 0 776'
same "$(rows RAM)" '0x00020000 .data copied 20 20
0x00020014 (gap) gap 12 12
0x00020020 .bss uninitialised 352 352
0x00020180 .noinit uninitialised 8 8
0x00020188 .stack reserved 1536 1536
0x00020788 (free) free 0 2168'
holds {FLASH,RAM}' symbol counter main.o 20' 'RAM symbol '{'buffer main.o 256','kept main.o 8'} \
  'RAM symbol shared libtable.a(table.o) 96' 'FLASH archive libtable.a 100' \
  'SPARE used=0 uncounted=0 free=1024 overflow=0'
has '^Memory region RAM, at 0x00020000: 1928 of 4096 bytes used \(47.07%\), 2168 free$' cat report.txt
has '0x000080e4 +20  .data: load image for 0x00020000$' cat report.txt
has ' 256 +13.3%  buffer \(main.o\)$' cat report.txt

# An overlay takes RAM for its largest section, and flash for all of them.
script 1K 4K 'OVERLAY : { .one { *(.one) } .two { *(.two) } } >RAM AT>FLASH'
agree
holds 'RAM used=48 uncounted=0 free=4048 overflow=0' 'RAM section 0x00020000 '{'.two copied 48 48','.one copied 0 16'} \
  'FLASH symbol '{'small main.o 16','large main.o 48'} 'RAM symbol large main.o 48'
lacks 'RAM symbol small' cat facts

# No linker counts a section that only its address puts in a region, but its bytes are not free.
by_address='.data : AT(ADDR(.rodata) + SIZEOF(.rodata)) { *(.data) } >RAM'
script 1K 4K "$by_address .config 0x83f0 : { *(.config) } .two 0x8040 : { *(.two) }"
agree
holds 'FLASH used=228 uncounted=24 free=772 overflow=0' 'FLASH symbol '{'counter main.o 20','serial main.o 4'} \
  'FLASH section '{'0x00008040 .two stored 48 48','0x00008070 (gap) gap 16 16','0x000080f8 (free) free 0 760'}
has 'placed by address take 24 more bytes' cat report.txt
script 240 4K "$by_address"
agree
holds 'FLASH used=228 uncounted=20 free=0 overflow=8'

# Such a section may continue in the next region.
script 96K 4K '.two 0x1fff0 : { *(.two) }'
agree
holds 'FLASH symbol large main.o 16' 'RAM symbol large main.o 32' 'RAM used=0 uncounted=32 free=4064 overflow=0'

# A program that does not fit gets a report and no output, whether a region or an ASSERT says so.
rm prog report.*
script 1K 1K "$usual"
refused 'region RAM, which overflows by 904 bytes' weld "${link[@]}" "${reports[@]}" > ours
list_facts ours
holds 'RAM used=1928 uncounted=0 free=0 overflow=904' 'RAM symbol buffer main.o 256'
has '^prog: not written, because the link failed$' cat report.txt
has 'It overflows by 904 bytes' cat report.txt
has '"failed":true' cat report.json
rm report.*
script 1K 4K "$usual ASSERT(SIZEOF(.bss) < 100, \"no room for the heap\")"
refused 'no room for the heap' weld "${link[@]}" "${reports[@]}"
has '^Memory region RAM, .* 1928 of 4096' cat report.txt
[ ! -e prog ]

# With -r, or without MEMORY, there is nothing to show.
script 1K 4K "$usual"
weld -r -T script main.o "${reports[@]}" -o prog
lacks 'regions|failed|Memory' cat report.json report.txt
weld main.o "${reports[@]}" -o prog
lacks 'regions|failed|Memory' cat report.json report.txt

# After LTO, a variable still counts towards the file that defined it.
echo 'char samples[300]; int gain[5] = {1}; static volatile char history[70]; int pooled[9] __attribute__((common));
  int step(int n) { return samples[n]++ + gain[n]++ + history[n]++ + pooled[n]++; }' > filter.c
echo 'int step(int); volatile int input; void _start(void) { input = step(input); }' > start.c
echo 'MEMORY { FLASH (rx) : o = 0x8000, l = 4K  RAM (w) : o = 0x20000, l = 4K } ENTRY(_start)
  SECTIONS { .text : { *(.text*) } >FLASH .data : { *(.data* .sdata*) } >RAM AT>FLASH .bss : { *(.bss* .sbss* COMMON) } >RAM }' > script
for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  lto_cc -fno-pic -c filter.c start.c
  lto_cc -nostdlib -static -T script start.o filter.o -Wl,--print-memory-usage,--report=report.json -o prog > ours
  list_facts ours
  holds 'RAM symbol '{'samples filter.o 300','history filter.o 70','pooled filter.o 36','input start.o 4'} \
    {RAM,FLASH}' symbol gain filter.o 20'
done
