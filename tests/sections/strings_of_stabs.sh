# A table of strings is part of the contents, unless it has the names of symbols or sections.
# Targets: x86_64
for name in first second; do
  echo ".stabs \"$name.c\", 100, 0, 0, 0; .globl $name; $name: $(exit_code 0)" | assemble $name
done
weld -r first.o second.o -o both.o
weld -e first both.o -o prog
has 'SO .* first\.c' objdump -G prog
has 'SO .* second\.c' objdump -G prog
same "$(readelf -SW prog | grep -c STRTAB)" 3
weld -e first both.o -S -o prog
lacks stab readelf -SW prog
