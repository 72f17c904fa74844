# A type of relocation that weld does not know is named as such, wherever it is.
[ "$WORD" = 4 ] && type_at=4 type='\xc8' || type_at=8 type='\xc8\0'
with_unknown_type() {
  assemble a <<< "$1"
  printf %b "$type" | overwrite a.o '.rela?.(data|unloaded)' "$type_at"
}
with_unknown_type '.data; .dc.a here; here:'
refused 'a.o:\(.data\+0x0\): relocation type 200 .*is unknown' weld -shared a.o
with_unknown_type '.section .unloaded; .dc.a here; here:'
refused 'relocation type 200 .*is unknown' weld -shared a.o
with_unknown_type '.data; .dc.a here; .section .tbss, "awT"; .globl here; here:'
refused 'relocation type 200 .*is unknown' weld -shared a.o

# -r would have to adjust an addend that is kept in place, and cannot tell how.
if [ "$REL" = rel ]; then
  echo '.data; .long 0' | assemble first
  with_unknown_type '.data; .dc.a here; here:'
  refused 'relocation type 200 .*is unknown' weld -r first.o a.o
fi
