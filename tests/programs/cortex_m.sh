# Firmware with a vendor's kind of script boots on three cores, with either C library and with LTO.
# It needs no more flash or RAM than with GNU ld.
# Targets: armhf
# shellcheck source=tests/programs/cortex_m/boards.bash
source "${tests:?}/programs/cortex_m/boards.bash"

cat > main.c <<'EOF'
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
static volatile int calls, step = 3;
static volatile float scale;
__attribute__((constructor)) static void prepare(void) { scale = 1.5f; }
void supervisor_call(void) { calls++; }
void absent(void) __attribute__((weak));

// RAM is too far from flash for a branch, in either direction.
__attribute__((noipa)) int in_flash(unsigned n) { return n / step; }
__attribute__((noipa, section(".ram_code"))) int in_ram(int n) { return in_flash(n) + 1; }

int main(void) {
  __asm__ volatile("svc 0");
  absent();
  strtol("99999999999", NULL, 10);
  int overflowed = errno == ERANGE;
  printf("%d %d %d %d %d\n", calls, in_ram(18), (int)(scale * 28), overflowed, malloc(100) != NULL);
}
EOF

for core in m0 m4 m33; do
  for library in newlib-nano picolibc; do
    use_board $core $library
    arm-none-eabi-gcc "${flags[@]}" -flto -ffat-lto-objects -c main.c "$firmware/start.c"
    link=(arm-none-eabi-gcc "${flags[@]}" main.o start.o '-Wl,--gc-sections')
    for lto in -flto -fno-lto; do
      "${link[@]}" -B"$LD_DIR" -Wl,"$THREADS" $lto -o image
      linked_by_weld image
      same "$(boot image)" '1 7 42 1 1'
    done
    "${link[@]}" -fno-lto -o gnu
    arm-none-eabi-objcopy -O binary gnu gnu.bin
    [ "$(stat -c %s image.bin)" -le "$(stat -c %s gnu.bin)" ]
    [ "$(address_of __bss_end__ image)" -le "$(address_of __bss_end__ gnu)" ]
  done
done
