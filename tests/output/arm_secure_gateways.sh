# Armv8-M's secure gateways and their import libraries: what is made, what stays put, and what is
# refused.
# Targets: armhf

# thumb NAME [FLAG...] assembles standard input. `entry F` makes an entry function there, and `pair`
# only declares its two symbols.
thumb() {
  {
    cat << 'END'
.syntax unified; .thumb
.macro pair f, bind=global
  .section .text.\f, "ax"; .\bind \f, __acle_se_\f; .type \f, %function; .type __acle_se_\f, %function
.endm
.macro entry f, bind=global
  pair \f, \bind; \f: __acle_se_\f: bx lr; .size \f, 2
.endm
END
    cat
  } | arm-none-eabi-as -mcpu=cortex-m33 -o "$1.o" "${@:2}"
}
entries() { printf 'entry %s\n' "${@:2}" | thumb "$1"; }
AT=--section-start=.gnu.sgstubs=0x20000
secure() { weld -e0 --cmse-implib $AT -o prog "$@"; }
listed() { readelf -sW "$1" | awk '$1 ~ /^[1-9]/ { print $2, $3, $4, $5, $7, $8 }' | sort; }
places() { nm -n "$1" | awk '{ print $3 "@" substr($1, 4) }' | xargs; }
# Prints what the table holds: each SG, and the destination of each branch.
table() { objdump -dz -j "${2:-.gnu.sgstubs}" "$1" | awk '/\tsg$/ { print "sg" } /\tb\.w\t/ { print $NF } /\t0000 / { zeros += 2 } END { print zeros + 0 }' | xargs; }

# Gateways need no option, keep their functions alive, and take over the functions' names.
thumb three << 'END'
entry put; entry get; entry hook, weak
.section .text.unused, "ax"; .global unused; unused: nop
.section .rodata.pointer, "aR"; .word get
END
weld -e0 $AT --gc-sections -Map=map --report=report.json three.o -o prog
same "$(table prog)" 'sg <__acle_se_get> sg <__acle_se_hook> sg <__acle_se_put> 8'
has '\.gnu\.sgstubs +PROGBITS +00020000 [0-9a-f]+ 000020 00 +AX +0 +0 32' readelf -SW prog
has '00020000 .* LOCAL .* [$]t' readelf -sW prog
has '00020001 +8 FUNC +GLOBAL .* get' readelf -sW prog
has ' 01000200 ' readelf -x .rodata prog
lacks unused nm prog
has '0x0*2000[01] +get$' cat map
weld -e0 $AT --icf=all three.o -o prog
same "$(address_of __acle_se_get prog)" "$(address_of __acle_se_put prog)"
same "$(table prog | grep -o 'sg <' | wc -l) $(($(address_of put prog) - $(address_of get prog)))" '3 16'

# -r leaves them to the final link.
weld -r --cmse-implib three.o -o joined.o
lacks sgstubs readelf -SW joined.o
refused '-r makes no secure gateways' weld -r --cmse-implib --out-implib=lib.o three.o -o never.o
secure joined.o --out-implib=first.o -s
same "$(listed first.o | xargs)" '00020001 8 FUNC GLOBAL ABS get 00020009 8 FUNC WEAK ABS hook 00020011 8 FUNC GLOBAL ABS put'

# Each linker can use the other's library, both to call it and to keep its addresses.
arm-none-eabi-ld -e0 --cmse-implib $AT three.o --out-implib=gnu.o -o gnu
secure three.o --in-implib=gnu.o --out-implib=lib.o --fatal-warnings
same "$(listed lib.o)" "$(listed gnu.o)"
arm-none-eabi-ld -e0 --cmse-implib $AT three.o --in-implib=first.o --out-implib=lib.o -o gnu
same "$(listed lib.o)" "$(listed first.o)"
echo 'bl put' | thumb caller
for linker in weld arm-none-eabi-ld; do
  $linker -e0 caller.o first.o -o caller
  has 'bl\s+20010' objdump -d caller
done
weld -e0 caller.o -R gnu -o caller
lacks sgstubs readelf -SW caller

# A new function goes last, and one that is gone leaves zeros, even at the start.
entries changed added put
cp first.o lib.o
secure changed.o --in-implib=lib.o --out-implib=lib.o --dependency-file=deps --reproduce=link.tar 2> warnings
same "$(count 'entry function (get|hook) disappeared from secure code' warnings)" 2
same "$(places lib.o)" 'put@20010 added@20018'
same "$(table prog)" 'sg <__acle_se_put> sg <__acle_se_added> 16'
has 'lib\.o' cat deps
[ ! lib.o -nt prog ]
tar -xOf link.tar --wildcards '*/lib.o' | cmp - first.o
entries more added put again
secure more.o --in-implib=lib.o --out-implib=third.o --fatal-warnings
same "$(places third.o)" 'put@20010 added@20018 again@20020'
refused 'again is not in lib.o, and no --out-implib' secure more.o --in-implib=lib.o --fatal-warnings
refused 'start at 0x20020, but must start at 0x20000' secure more.o --in-implib=third.o --section-start=.gnu.sgstubs=0x20020

# A function with an SG of its own gets no gateway, but is kept, listed and held in place.
echo 'pair own; own: sg; __acle_se_own: bx lr; .size own, 6' | thumb own
weld -e0 -Ttext=0x9000 --gc-sections --cmse-implib own.o --out-implib=own_lib.o -o prog
same "$(places own_lib.o)" own@09000
lacks sgstubs readelf -SW prog
secure -Ttext=0x9000 own.o changed.o --in-implib=own_lib.o --out-implib=lib.o
same "$(places lib.o)" 'own@09000 added@20000 put@20008'
refused 'own: it is at 0xa000, but lib.o has it at 0x9000' secure -Ttext=0xa000 own.o changed.o --in-implib=lib.o

# Scripts
entries one get
scripted() {
  echo "MEMORY { ROM : o = 0x1000, l = 4K  NSC : o = 0x4000, l = 1K } SECTIONS { .text : { *(.text*) } >ROM $1 }" > script
  weld -e0 -T script --gc-sections one.o "${@:2}" -o prog
}
for form in '.gnu.sgstubs : { *(.gnu.sgstubs*) } >NSC' '.gnu.sgstubs : { . = ALIGN(32); } >NSC' \
  '.gnu.sgstubs 0x4000 : ALIGN(32) { KEEP(*(.gnu.sgstubs.* .gnu.sgstubs)) }' '.gnu.sgstubs : { } >NSC' \
  '.nsc : { *(.gnu.sgstubs) } >NSC' '.gnu.sgstubs : { . = ALIGN(4); first = .; *(.gnu*) last = .; } >NSC AT>ROM'; do
  scripted "$form"
  has '^00004000 T get' nm prog
done
same $(($(address_of last prog) - $(address_of first prog))) 32
# Data that reads as SG would be a way in, so no orphan may follow the gateways into their region.
echo '.section .settings, "aR"; .global settings; settings: .word 0xe97fe97f' | thumb orphan
scripted '.gnu.sgstubs : { *(.gnu.sgstubs*) } >NSC' orphan.o
has '^00001... R settings' nm prog
refused 'no address is assigned to .gnu.sgstubs' weld -e0 three.o -o prog
refused 'no address is assigned to .gnu.sgstubs' scripted ''
refused 'leaves the secure gateways .* out of the image' scripted '/DISCARD/ : { *(.gnu*) }'
refused 'leaves the secure gateways .* out of the image' scripted '.gnu.sgstubs (NOLOAD) : { *(.gnu*) } >NSC'
refused 'not a multiple of 32' scripted '.gnu.sgstubs 0x4004 : SUBALIGN(4) { *(.gnu*) }'
echo 'SECTIONS { .text : { *(.text*) *(.gnu*) } }' > script
refused 'puts the secure gateways in .text along with .text.put' weld -e0 -T script three.o -o prog
echo 'SECTIONS { /DISCARD/ : { *(.text.get) } .text : { *(.text*) } }' > script
refused 'discard' secure -T script one.o

# The branch reaches 16 MiB in each direction from the end of its gateway.
secure one.o -Ttext=0x1020006
same "$(table prog)" 'sg <__acle_se_get> 24'
refused 'get: it is at 0x1020008, more than 16 MiB from its secure gateway at 0x20000' secure one.o -Ttext=0x1020008
secure one.o -Ttext=0x8 --section-start=.gnu.sgstubs=0x1000000
refused 'more than 16 MiB' secure one.o -Ttext=0x6 --section-start=.gnu.sgstubs=0x1000000

# Bad entry functions
bad() {
  thumb bad "${@:3}" <<< "$2"
  refused "$1" weld -e0 $AT bad.o -o prog
}
bad 'bad.o: entry function f: __acle_se_f is not global' 'entry f, local'
bad 'f: __acle_se_f is not a function' '.global f, __acle_se_f; .thumb_func; f: nop; __acle_se_f: nop'
bad 'f: f is not a function' '.global f, __acle_se_f; f: nop; .thumb_func; __acle_se_f: nop'
bad 'no global definition of f' '.global __acle_se_f; .thumb_func; __acle_se_f: f: nop'
bad 'f: it is empty' 'pair f; f: __acle_se_f: nop'
bad 'in different sections' 'pair f; f: nop; .size f, 2; .text; __acle_se_f: nop'
bad 'not for Armv8-M' 'entry f' -mcpu=cortex-m4
thumb bad -mcpu=cortex-a9 <<< 'entry f'
refused 'not for Armv8-M' secure bad.o
echo '.global hook; .thumb_func; hook: nop' | thumb plain
refused 'hook is defined by plain.o instead' secure three.o plain.o
refused 'no entry function to put in the import library' secure plain.o --out-implib=lib.o

# Bad import libraries. `gateway NAME VALUE SIZE` makes a symbol.
bad_library() {
  thumb lib <<< ".macro gateway f, value, size=8; .global \f; .type \f, %function; .set \f, \value; .size \f, \size; .endm; $2"
  refused "$1" secure one.o --in-implib=lib.o
}
bad_library 'get is not an absolute Thumb function' 'gateway get, 0x20000'
bad_library 'get has 4 bytes at 0x20000' 'gateway get, 0x20001, 4'
bad_library 'get has 8 bytes at 0x20004' 'gateway get, 0x20005'
bad_library 'have the same address' 'gateway get, 0x20001; gateway put, 0x20001'
bad_library 'spread over' 'gateway get, 0x20001; gateway put, 0xfffffff9'
refused 'three.o: not an import library .* not an absolute' secure one.o --in-implib=three.o
refused 'gnu: not an import library' secure one.o --in-implib=gnu
refused 'script: not an import library' secure one.o --in-implib=script
refused 'cannot read the import library missing.o' secure one.o --in-implib=missing.o
head -c 100 first.o > lib.o
refused 'cut short' secure one.o --in-implib=lib.o
cp first.o lib.o
printf '\3' | dd of=lib.o bs=1 seek=18 conv=notrunc status=none
refused 'not a file for Arm' secure one.o --in-implib=lib.o
refused '--in-implib needs --cmse-implib' weld -e0 $AT one.o --in-implib=first.o -o prog

# No input is overwritten, and a link that fails leaves the old library.
refused 'one.o is both an input and the import library' secure one.o --out-implib=one.o
refused 'two different outputs' secure one.o --out-implib=prog
refused 'first.o is both an input and the output' secure one.o --in-implib=first.o -o first.o
refused 'first.o is both an input and a report' secure one.o --in-implib=first.o -Map=first.o
refused 'missing/lib.o' secure one.o --out-implib=missing/lib.o
mkdir kept
cp first.o kept/lib.o
echo '.byte get' | thumb overflow
refused 'R_ARM_ABS8' secure one.o overflow.o --out-implib=kept/lib.o
cmp kept/lib.o first.o
same "$(ls -A kept)" lib.o

# Without --cmse-implib the library has every global symbol of the objects, as in GNU ld.
echo '.data; .global count; .type count, %object; count: .word 1; .size count, 4' | thumb data
echo 'SECTIONS { .text 0x100 : { *(.text*) } .data 0x200 : { *(.data) } end = .; }' > script
arm-none-eabi-ld -e0 -T script plain.o data.o --out-implib=gnu.o -o gnu
weld -e0 -T script plain.o data.o --out-implib=lib.o -o prog
same "$(listed lib.o)" "$(listed gnu.o)"
same "$(places lib.o)" 'hook@00100 count@00200'

# Other processors ignore the option.
weld -m elf_x86_64 -e0 -b binary script --out-implib=missing/lib.o -o prog
