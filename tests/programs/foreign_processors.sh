# Under --run, a link for a processor that weld lacks goes to the build's usual linker, with one line
# that says so. Anywhere else it is an error.
# Targets: x86_64
echo 'void _start(void) {}' > start.c
gcc -mx32 -c start.c -o x32.o
gcc -c start.c -o native.o
archive x32 x32.o

# handed_over PATTERN COMMAND... expects what COMMAND makes without weld.
handed_over() {
  "${@:2}" -s -Wl,--build-id=none -o expected
  "$WELD" --run "${@:2}" -s -Wl,--build-id=none -o out 2> messages
  cmp expected out
  same "$(count '' messages)" 1
  has "^weld: $1 does this link" cat messages
}
handed_over '-m elf32_x86_64 is for a processor.*ld' gcc -mx32 -nostdlib -O2 -flto start.c
handed_over '-m elf32_x86_64 .*' env cc -mx32 -nostdlib x32.o
handed_over '-EB .*aarch64-linux-gnu.*ld' aarch64-linux-gnu-gcc -mbig-endian -nostdlib -static start.c
handed_over '-EB .*aarch64-linux-gnu.*ld' "$CLANG" --target=aarch64-linux-gnu -mbig-endian -nostdlib -static start.c
echo '-melf32_x86_64 --no-such-option x32.o' > options
refused 'unrecognized option' "$WELD" --run ld @options

# These stand-ins show which linker ran.
mkdir tools names
printf '#!/bin/sh\necho "$0 $*"\n' | tee tools/ld.gold > tools/avr-ld
chmod +x tools/*
ln -s "$WELD" names/avr-ld
PATH=$PWD/names:$PWD/tools:$PATH
has 'tools/ld.gold --be8 x32.o$' "$WELD" --run ld.gold --be8 x32.o
has 'tools/ld.gold -u _start libx32.a$' "$WELD" --run ld.gold -u _start libx32.a
has 'tools/avr-ld -b binary start.c$' "$WELD" --run avr-ld -b binary start.c

# Neither an old output nor an option's argument is evidence, and a mixed link stays weld's error.
cp x32.o out
"$WELD" --run x86_64-linux-gnu-ld.gold -o out -soname -mine -shared @<(echo native.o)
linked_by_weld out
refused '^weld: error: x32.o' "$WELD" --run ld.gold native.o x32.o

# Nor is a file that is embedded as raw data, such as firmware for a coprocessor.
for format in '-b binary' -bbinary --format=binary '--format binary'; do
  # shellcheck disable=SC2086
  "$WELD" --run ld.gold -r $format x32.o -o data.o
  has _binary_x32_o_start nm data.o
  rm data.o
done
has '^[^ ]*tools/ld.gold -b binary' "$WELD" --run ld.gold -b binary native.o -b default x32.o

refused 'there is no other ld.weld' "$WELD" --run ld.weld -m elf32_x86_64 x32.o

refused 'unsupported emulation' gcc -B"$LD_DIR/run" -mx32 -nostdlib x32.o
refused '^weld: error: x32.o' "$LD_DIR/run/ld.gold" x32.o

# A triplet in weld's name chooses the processor when no input does.
"$WELD" --run aarch64-linux-gnu-ld -r -b binary start.c -o data.o
has AArch64 readelf -h data.o
refused 'native.o.*x86-64' "$WELD" --run aarch64-linux-gnu-ld native.o
"$WELD" --run i686-linux-gnu-ld -r native.o

# Little-endian Arm is weld's to link, and big-endian Arm is not.
"$WELD" --run arm-none-eabi-gcc -flto -nostdlib start.c -o out
linked_by_weld out
handed_over '-EB .*arm-none-eabi.*ld' arm-none-eabi-gcc -mbig-endian -nostdlib start.c
