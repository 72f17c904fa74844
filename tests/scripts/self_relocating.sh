# Boot code that relocates itself has a script that names each section it wants, and discards the rest.
assemble a <<'EOF'
.globl _start; .text; _start: nop
.data; .balign 8; pointer: .dc.a pointer
EOF
link() {
  cat > script <<EOF
SECTIONS {
  .text : { *(.text) } .dynsym : { *(.dynsym) } .dynstr : { *(.dynstr) } .hash : { *(.hash) }
  .dynamic : { _DYNAMIC = .; *(.dynamic) }
  $1
  .data : { *(.data) *(.got .got.plt) }
  $2
}
EOF
  weld -shared -Bsymbolic --hash-style=sysv -T script a.o -o boot "${@:3}"
}
tag() { readelf -dW boot | awk -v name="($1)" '$2 == name { print $3 }'; }

# GNU ld's names for the dynamic relocations select them, whether or not the rest is discarded.
for rest in '/DISCARD/ : { *(*) }' ''; do
  link ".table : { first = .; *(.$REL.text) *(.$REL.data .$REL.data.*) *(.$REL.got) last = .; }" "$rest"
  has "^0*$(printf %x "$(address_of pointer boot)") .*RELATIVE" readelf -rW --use-dynamic boot
  same $(($(tag "${REL^^}"))) "$(address_of first boot)"
  same "$(tag "${REL^^}SZ")" $(($(address_of last boot) - $(address_of first boot)))
done

has ' LOCAL .* _DYNAMIC$' readelf -sW boot
lacks _DYNAMIC readelf --dyn-syms -W boot

# Code that is loaded as an object file starts at an offset in its section.
echo '.globl begin, _start; _start: .skip 24; begin: nop' | assemble b
weld -r -e begin b.o -o c.o
has 'Entry point address: +0x18$' readelf -h c.o
echo '.skip 8' | assemble first
weld -r first.o b.o -o c.o
has 'Entry point address: +0x0$' readelf -h c.o

# Packed relocations are never lost in silence either.
table=".table : { *(.$REL.data) }"
link "$table" '/DISCARD/ : { *(*) }' --pack-dyn-relocs=android
has "^0*$(printf %x "$(address_of pointer boot)") .*RELATIVE" llvm_tool readelf -r boot
refused 'discards .relr.dyn' link "$table" '/DISCARD/ : { *(*) }' -z pack-relative-relocs
