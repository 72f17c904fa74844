# Which rule takes a section, and what becomes of empty sections and of orphans.
section() { printf '.section %s\n.globl %s\n%s: %s\n' "$1" "$2" "$2" "$3"; }
section .text _start '.zero 16' | assemble start

# KEEP counts even in a rule that comes too late to place the section.
section '.rodata.version,"a"' version '.asciz "1.0"' | assemble version
section '.rodata.idle,"a"' idle '.byte 1' | assemble idle
echo 'SECTIONS { .text 0x1000 : { *(.text) *(.rodata*) } .late : { KEEP(*(.rodata.version)) } }' > keep.ld
weld --gc-sections -T keep.ld start.o version.o idle.o -o image
same "$(address_of version image)" $((0x1010))
lacks idle nm image

# An empty section's address moves nothing, unless a symbol is defined there.
for body in '' 'mark = .;'; do
  echo "SECTIONS { .text 0x1000 : { *(.text) } .gone 0x20000 : { $body *(.gone) } after = .; }" > empty.ld
  weld -T empty.ld start.o -o image
  same "$(address_of after image)" $((${#body} ? 0x20000 : 0x1010))
done

# A plain file name means that file, however the command line spells it, and no namesake.
mkdir drivers board lib
section .text start_motor '.zero 4' | assemble drivers/start
echo 'SECTIONS { .boot 0 : { start.o(.text) } .text 0x100 : { *(.text) } }' > board/link.ld
cp drivers/start.o board/start.o
for path in start.o ./start.o "$PWD/start.o"; do
  weld drivers/start.o "$path" -T board/link.ld -o image
  same "$(address_of _start image) $(address_of start_motor image)" '0 256'
  weld -T board/link.ld drivers/start.o "$path" -o image
  same "$(address_of _start image) $(address_of start_motor image)" '0 256'
done
echo 'SECTIONS { .text 0x100 : { *(EXCLUDE_FILE(start.o) .text) } .boot 0 : { *(.text) } }' > exclude.ld
weld drivers/start.o start.o -T exclude.ld -o image
same "$(address_of _start image) $(address_of start_motor image)" '0 256'
rm board/start.o
mv start.o lib/start.o
weld -Llib drivers/start.o -T board/link.ld -o image
same "$(address_of _start image) $(address_of start_motor image)" '0 256'
refused 'link.ld: cannot find start.o' weld drivers/start.o -T board/link.ld -o image
has 'write \*/start.o' cat errors
mv lib/start.o .

# An orphan keeps its bytes beside a section of its name that is not loaded.
section '.config,"a"' config '.ascii "CALIBRATION"' | assemble config
section '.config.scratch,"aw",%nobits' scratch '.zero 4' | assemble scratch
for type in NOLOAD INFO; do
  echo "SECTIONS { .text 0x1000 : { *(.text) } .config ($type) : { *(.config.*) } }" > orphan.ld
  for others in 'start.o scratch.o' start.o; do
    read -ra files <<< "$others"
    weld -T orphan.ld "${files[@]}" config.o --oformat binary -o image 2> warnings
    grep -q CALIBRATION image
    has 'config.o: section .config has contents' cat warnings
  done
done
# Zeros are no loss, and a buffer must stay in the memory that the script gives it.
section '.config,"aw"' buffer '.zero 4' | assemble zeros
echo 'SECTIONS { .text 0x1000 : { *(.text) } .config 0x8000 (NOLOAD) : { *(.config.*) } .data 0x9000 : { *(.data) } }' > orphan.ld
weld --fatal-warnings -T orphan.ld start.o scratch.o zeros.o -o image
same "$(address_of buffer image)" $((0x8004))
# But a section with no rules can only be meant for its orphans.
echo 'SECTIONS { .text 0x1000 : { *(.text) } .config 0x8000 (NOLOAD) : { } }' > orphan.ld
weld -T orphan.ld start.o config.o -o image
same "$(address_of config image)" $((0x8000))

# A segment may have notes that are not loaded.
section '.note.dump,"",%note' dump '.long 4, 0, 7; .asciz "abc"' | assemble note
cat > note.ld <<'EOF'
PHDRS { code PT_LOAD; note PT_NOTE; }
SECTIONS { .text 0x1000 : { *(.text) } :code .note : { *(.note.dump) } :note }
EOF
weld -T note.ld start.o note.o -o image
has '^ +01 +\.note *$' readelf -lW image

# A segment does not span the image of another, as it would if flash held more after that of .data.
section .data variable '.long 1' | assemble data
cat > flash.ld <<'EOF'
MEMORY { FLASH : ORIGIN = 0x1000, LENGTH = 4K  RAM : ORIGIN = 0x20000, LENGTH = 4K }
SECTIONS { .text : { *(.text) } >FLASH .data : { *(.data) } >RAM AT>FLASH .footer : { *(.config) } >FLASH }
EOF
weld -T flash.ld start.o data.o config.o -o image
readelf -lW image > segments
end=0
while read -r address size; do
  [ $((address)) -ge $end ]
  end=$((address + size))
done < <(awk '$1 == "LOAD" { print $4, $5 }' segments | sort)
same $end $((0x1000 + 16 + 4 + 11))
