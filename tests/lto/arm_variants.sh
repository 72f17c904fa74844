# LLVM's code for Arm has the ABI and the instructions that it would have without LTO.
# Targets: armhf
# shellcheck source=tests/jobs/compare.bash
source "${tests:?}/jobs/compare.bash"
use_new_clang
bare_cc() { llvm_cc --target=arm-none-eabi -O2 -nostdlib "$@"; }
echo 'float twice(float); volatile float value = 2; void _start(void) { value = twice(value); }' > start.c
echo '__attribute__((noinline)) float twice(float x) { return x + x; }' > twice.c

# A job makes what the plugin makes, whatever Clang's driver would assume from the triple.
for flags in '-mcpu=cortex-m4 -mfloat-abi=softfp' '-mcpu=cortex-m7 -mfloat-abi=hard -mexecute-only'; do
  read -ra flags <<< "$flags"
  bare_cc "${flags[@]}" -flto=thin -c start.c twice.c
  unchanged bare_cc "${flags[@]}" -flto=thin start.o twice.o
  has 'ran elsewhere' cat sent.work
  has 'vadd.f32' code_of twice plain.prog
done
weld start.o twice.o -o prog
has 'vadd.f32\s+s0, s0, s0' code_of twice prog
has 'Tag_ABI_VFP_args: VFP' readelf -A prog
has '\.text .* AXy ' readelf -SW prog

# IR does not record -frwpi, so the link must be told.
for lto in -flto -flto=thin; do
  bare_cc -mcpu=cortex-m4 -mfloat-abi=hard -frwpi $lto -c start.c twice.c
  unchanged bare_cc -mcpu=cortex-m4 $lto start.o twice.o -Wl,-mllvm,-relocation-model=rwpi
  has 'r9' code_of _start plain.prog
done

# Files that disagree get the verdict that their machine code would.
for lto in -flto -flto=thin; do
  bare_cc -mcpu=cortex-m4 -mfloat-abi=hard $lto -c start.c
  bare_cc -mcpu=cortex-m4 -mfloat-abi=soft $lto -c twice.c
  refused 'VFP|float' weld start.o twice.o -o prog
  for flag in -fshort-enums -fshort-wchar; do
    echo 'float twice(float x) { return x + x; }' | bare_cc -mcpu=cortex-m4 -mfloat-abi=hard $flag $lto -c -xc - -o short.o
    weld start.o short.o -o prog
    has 'vadd.f32' objdump -d prog
  done
done

# One file for a later architecture does not give the others its instructions.
echo 'int later(void) { return 1; }' | llvm_cc -O2 -flto -march=armv8-a -c -xc - -o later.o
echo 'int later(void); _Atomic int flag; int main(void) { return flag + later(); }' | llvm_cc -O2 -flto -c -xc - -o main.o
llvm_cc -flto later.o main.o -rdynamic -Wl,--fatal-warnings -o prog
lacks '\slda\s' code_of main prog
has '\sdmb\s' code_of main prog

# Arm and Thumb code are optimised together.
echo 'int later(void) { return 1; }' | llvm_cc -O2 -flto -mthumb -c -xc - -o thumb.o
llvm_cc -flto thumb.o main.o -o prog
exits 1 ./prog
lacks later nm prog
