// The vector table and start-up code that go with image.ld, for newlib or picolibc. Output and the
// exit status reach QEMU by semihosting.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the C libraries chose these names.
extern char data_start[], data_end[], data_image[], tls_start[], __bss_end__[], stack_top[];
void __libc_init_array(void);
void _set_tls(void *block);
// NOLINTEND(bugprone-reserved-identifier)
void initialise_monitor_handles(void);
int main(void);
void reset(void);

void reset(void) {
  memcpy(data_start, data_image, data_end - data_start);
  memset(data_end, 0, __bss_end__ - data_end);
#ifdef __ARM_FP
  *(volatile unsigned *)0xe000ed88 = 0xf << 20; // CPACR: turns the floating-point unit on
  __asm__ volatile("isb" ::: "memory");
#endif
#ifdef __PICOLIBC__
  _set_tls(tls_start);
#else
  initialise_monitor_handles();
#endif
  __libc_init_array();
  exit(main());
}

static void unexpected(void) { _exit(1); }
void hard_fault(void) __attribute__((weak, alias("unexpected")));
void supervisor_call(void) __attribute__((weak, alias("unexpected")));

__attribute__((used, section(".vectors"))) static void *const vectors[16] = {
    stack_top, reset, [3] = hard_fault, [11] = supervisor_call};
