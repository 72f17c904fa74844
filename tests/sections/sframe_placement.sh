# The table lists only the functions in the output, keeps none alive, and goes where a script says.
# Targets: x86_64 aarch64
# shellcheck source=tests/sections/sframe.bash
source "${tests:?}/sections/sframe.bash"
with_sframe a 3-pcrel f16 f24
with_sframe b 2 f32
with_sframe old 1 f40

weld -e f16 -u f32 --gc-sections a.o b.o -o prog
lists prog 3-pcrel f16 f32
lacks f24 nm prog
weld -e f16 --icf=all a.o b.o -o prog
same "$(table_of prog | cut -d ' ' -f 2- | xargs)" '3-pcrel 8 0:8 4:16,-16'

# A table in a section group does not keep the group alive, and under -r does not take the other
# tables into the group.
sframe_source 2 c48 | sed 's/.sframe,"a",@progbits/.sframe,"aG",@progbits,c48,comdat/' | assemble grouped
weld -e f32 --gc-sections grouped.o b.o -o prog
lists prog 2 f32
weld -r grouped.o b.o -o both.o
weld -e f32 grouped.o both.o -o prog
lists prog 2 c48 f32

echo 'SECTIONS { /DISCARD/ : { *(.sframe) } } INSERT BEFORE .text' > discard.ld
for option in --discard-sframe '-r --discard-sframe' -Tdiscard.ld; do
  # shellcheck disable=SC2086
  weld -e f16 a.o b.o $option -o prog
  has '\.text' readelf -SW prog
  lacks 'sframe|SFRAME' readelf -SlW prog
done

# The functions are more than 4 GiB apart, in an order that their addresses' low bits do not give.
cat > far.ld <<'EOF'
PHDRS { low PT_LOAD; high PT_LOAD; sframe PT_GNU_SFRAME; }
SECTIONS {
  .low 0x20000 : { *(.text.f24) } :low
  .traces : { *(.sframe) } :low :sframe
  .high 0x100010000 : { *(.text*) } :high
  /DISCARD/ : { *(.comment .data .bss) }
}
EOF
weld -e f16 -T far.ld a.o b.o --orphan-handling=error -o prog
lists prog 3-pcrel f24 f16 f32
refused 'b.o:\(.text.f32\+0x0\): .* 2 GiB from .sframe' weld -e f32 -T far.ld b.o -o never

# A script that does not mention the table still gets one.
echo 'SECTIONS { .text 0x10000 : { *(.text*) } /DISCARD/ : { a.o(.sframe) } }' > some.ld
weld -e f16 -T some.ld a.o b.o old.o -o prog
lists prog 2 f32 f40

# --emit-relocs gives each FDE a relocation that computes what its field holds.
weld -e f32 -q b.o old.o -o prog
objcopy -O binary -j .sframe prog table
readelf -rW prog | sed -n '/rela.sframe/,/^$/p' | grep ' R_' > relocs
same "$(wc -l < relocs)" 2
field=28
while read -r place _ _ symbol _ _ addend; do
  same $((0x$symbol + 0x$addend - 0x$place)) "$(od -An -td4 -j $field -N 4 table | xargs)"
  field=$((field + 20))
done < relocs

# The table does not spill to the middle of another section, where no reader would find it.
cat > banks.ld <<'EOF'
MEMORY { code : o = 0x10000, l = 4K  small : o = 0x20000, l = 80  large : o = 0x30000, l = 4K }
SECTIONS {
  .text : { *(.text*) } >code
  .first : { *(.constants) } >small
  .sframe : { *(.sframe) } >small
  .second : { *(.other) *(.constants .sframe) } >large
}
EOF
echo '.section .constants, "a"; .zero 64; .section .other, "a"; .zero 8' | assemble constants
weld -e f32 -T banks.ld --enable-non-contiguous-regions constants.o b.o -o prog
has GNU_SFRAME readelf -lW prog
lists prog 2 f32
