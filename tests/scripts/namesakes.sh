# Each of many rules selects its own file among those of one base name, as in GNU ld.
# Targets: x86_64
paths=()
for n in $(seq 40); do
  mkdir "$n"
  echo ".data; .byte $n" | assemble "$n/built-in"
  paths+=("$n/built-in.o")
done
mkdir 1/deeper
echo '.data; .byte 99' | assemble 1/deeper/built-in
archive parts 1/deeper/built-in.o
{
  echo 'SECTIONS { .data : { *parts.a:built-in.o(.data)'
  for n in $(seq 40 -1 21); do echo "$n/built-in.o(.data)"; done
  # *2/built-in.o also matches 12/built-in.o.
  for n in $(seq 9 -1 1); do echo "*$n/built-in.o(.data)"; done
  echo '*(.data) } }'
} > script
for linker in weld ld.bfd; do
  $linker -e0 "${paths[@]}" --whole-archive libparts.a -T script -o prog
  objcopy -O binary -j .data prog "$linker.bin"
done
cmp weld.bin ld.bfd.bin
has '^ *99 +40 +39 ' od -An -tu1 weld.bin
