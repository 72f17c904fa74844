# Tables of each version, and of mixed versions, merge into one sorted table of the newest, with or
# without -r on the way.
# Targets: x86_64 aarch64
# shellcheck source=tests/sections/sframe.bash
source "${tests:?}/sections/sframe.bash"
printf '%s\n' f32 c40 f16 > order

for format in 1 2 2-pcrel 3-pcrel; do
  with_sframe "a$format" $format f16 c40 f24
  with_sframe "b$format" $format c40 f32
  weld -e f16 "a$format.o" "b$format.o" --symbol-ordering-file order -o prog
  lists prog $format f32 c40 f16 f24
  weld -r "a$format.o" "b$format.o" -o "both$format.o"
  weld -e f16 "both$format.o" --symbol-ordering-file order -o again
  same "$(table_of again)" "$(table_of prog)"
done
has '\.sframe +PROGBITS' readelf -SW both2.o
has '\.sframe +(GNU_SFRAME|LOOS\+0xffffff4)' readelf -SW both2-pcrel.o

weld -e f16 a1.o b2.o -o prog
lists prog 2 f16 c40 f24 f32
weld -e f16 a2-pcrel.o b2.o -o prog
lists prog 2-pcrel f16 c40 f24 f32
weld -r a1.o b3-pcrel.o -o mixed.o
weld -e f16 mixed.o -o prog
lists prog 3-pcrel f16 c40 f24 f32

# The -r of some linkers concatenates tables, and gives a discarded function's FDE no symbol.
{ sframe_source 1 f16 f24; sframe_source 2 f32; } | sed 's/.long .Lf24 - ./.reloc ., BFD_RELOC_NONE; .long 0/' | assemble joined
weld -e f16 joined.o -o prog
lists prog 2 f16 f32

# Only version 3 means the outermost frame by a function without FREs.
with_sframe old 2 e1
with_sframe new 3-pcrel e2
weld -e e1 old.o new.o -o prog
same "$(table_of prog | xargs)" '3-pcrel e2 8'
