# A Cortex-M33 boots a secure program, which starts a non-secure one. That calls back through the
# gateways, even after the secure program has been replaced by a later version.
# Targets: armhf

# On the MPS2 AN505 board, setting bit 28 of an address gives the secure view of the same memory.
cat > secure.ld << 'END'
MEMORY {
  FLASH (rx) : ORIGIN = 0x10000000, LENGTH = 512K
  FLASH_NSC (rx) : ORIGIN = 0x10080000, LENGTH = 1K
  RAM (rwx) : ORIGIN = 0x30000000, LENGTH = 32K
}
END
cat > normal.ld << 'END'
MEMORY {
  FLASH (rx) : ORIGIN = 0x00200000, LENGTH = 512K
  RAM (rwx) : ORIGIN = 0x00300000, LENGTH = 32K
}
END
cat << 'END' | tee -a normal.ld >> secure.ld
ENTRY(reset)
stack_top = ORIGIN(RAM) + LENGTH(RAM);
SECTIONS {
  .isr_vector : { KEEP(*(.isr_vector)) } >FLASH
  .text : { *(.text .text* .rodata .rodata*) . = ALIGN(4); } >FLASH
  .ARM.exidx : { *(.ARM.exidx*) } >FLASH
  .data : { data_start = .; *(.data .data*) . = ALIGN(4); data_end = .; } >RAM AT>FLASH
  data_image = LOADADDR(.data);
  .bss : { *(.bss .bss* COMMON) . = ALIGN(8); end = .; } >RAM
}
END
cat >> secure.ld << 'END'
SECTIONS {
  .gnu.sgstubs : { . = ALIGN(4); nsc_start = .; *(.gnu.sgstubs*) . = ALIGN(4); nsc_end = .; } >FLASH_NSC
}
END

cat > start.c << 'END'
#include <string.h>
extern char stack_top[], data_start[], data_end[], data_image[];
int main(void);
void fault(void);
void reset(void) {
  memcpy(data_start, data_image, data_end - data_start);
  main();
}
__attribute__((section(".isr_vector"), used)) static void *const vectors[] = {stack_top, reset, fault, fault};
END
cat > boot.c << 'END'
#include <stdio.h>
#include <stdlib.h>
#define REGISTER(address) (*(volatile unsigned *)(address))
extern char nsc_start[], nsc_end[];
void initialise_monitor_handles(void);
typedef void __attribute__((cmse_nonsecure_call)) NonSecure(void);
static void set_sau_region(unsigned number, unsigned start, unsigned end, unsigned is_callable) {
  REGISTER(0xe000edd8) = number;
  REGISTER(0xe000eddc) = start;
  REGISTER(0xe000ede0) = (end - 32) | is_callable << 1 | 1;
}
void fault(void) {
  printf("fault %u\n", REGISTER(0xe000ede4)); // In SFSR, 1 stands for an invalid entry point.
  exit(0);
}
int main(void) {
  initialise_monitor_handles();
  // The memory protection controller gives the upper 2 MiB of the code memory to the other side.
  unsigned words = REGISTER(0x58007010) + 1;
  for (unsigned i = words / 2; i < words; i++) {
    REGISTER(0x58007018) = i;
    REGISTER(0x5800701c) = ~0u;
  }
  REGISTER(0x50080014) = 1; // NSCCFG lets secure code memory be non-secure callable.
  set_sau_region(0, 0x200000, 0x400000, 0);
  set_sau_region(1, (unsigned)nsc_start, (unsigned)nsc_end, 1);
  REGISTER(0xe000edd0) = 1;
  __asm__ volatile("dsb; isb; msr msp_ns, %0" : : "r"(REGISTER(0x200000)) : "memory");
  ((NonSecure *)REGISTER(0x200004))();
  return 0;
}
END
cat > entries.c << 'END'
#include <stdio.h>
#include <stdlib.h>
#define ENTRY __attribute__((cmse_nonsecure_entry))
static int total = 40;
ENTRY int deposit(int amount) { return total += amount; }
ENTRY void show(const char *text, int number) {
  printf("%s %d from %s\n", text, number, (unsigned)__builtin_return_address(0) & 1 ? "secure" : "non-secure");
}
#if VERSION == 1
ENTRY void finish(void) { puts("finished"); exit(0); }
#else
ENTRY int balance(void) { return total; }
#endif
END
cat > normal.c << 'END'
int deposit(int amount);
void show(const char *text, int number), finish(void);
void (*volatile last)(void) = finish;
void fault(void) { for (;;); }
int main(void) {
  show("total", deposit(2));
  last();
}
END

core=(-mcpu=cortex-m33 -mthumb -mfloat-abi=soft -Os -ffunction-sections)
bare_cc() { arm-none-eabi-gcc -B"$LD_DIR" -Wl,"$THREADS",--gc-sections "${core[@]}" -nostartfiles --specs=nano.specs "$@"; }
boot() { timeout 20 qemu-system-arm -M mps2-an505 -display none -nic none -semihosting -kernel secure -device loader,file=normal 2> qemu_messages | xargs -d '\n'; }
headers=$(dirname "$(arm-none-eabi-gcc -print-file-name=libc.a)")/../include

# link_secure MODE VERSION FLAG...
link_secure() {
  local flags=(-mcmse -DVERSION="$2" -c boot.c entries.c) link=(-mcmse)
  case $1 in
    plain) bare_cc "${flags[@]}" ;;
    gcc) bare_cc "${flags[@]}" -flto && link+=(-flto) ;;
    *) "$NEW_CLANG" --target=arm-none-eabi "${core[@]}" -fshort-enums -isystem "$headers" "${flags[@]}" -flto="$1" ;;
  esac
  bare_cc "${link[@]}" --specs=rdimon.specs -T secure.ld start.o boot.o entries.o -Wl,--cmse-implib,--icf=all "${@:3}" -o secure
}

bare_cc -c start.c normal.c
link_secure plain 1 -Wl,--out-implib=first.o
linked_by_weld secure
bare_cc -T normal.ld start.o normal.o first.o -o normal
same "$(boot)" 'total 42 from non-secure finished'

# Nothing refers to the entry functions, yet LTO keeps them, and at the same addresses.
for mode in gcc full thin; do
  link_secure $mode 1 -Wl,--out-implib=again.o
  cmp again.o first.o
  same "$(boot)" 'total 42 from non-secure finished'
done

# The old non-secure program still works, until it calls the function that is gone.
link_secure gcc 2 -Wl,--in-implib=first.o 2> warnings
has 'finish disappeared' cat warnings
same "$(boot)" 'total 42 from non-secure fault 1'
