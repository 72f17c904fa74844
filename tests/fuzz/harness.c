// A trial has one thread, so an exit can be a jump.
#include "harness.h"

#include <setjmp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

extern u8 data_start[] __asm__("__start_weld_data"), data_end[] __asm__("__stop_weld_data");
extern u8 zeros_start[] __asm__("__start_weld_zeros"), zeros_end[] __asm__("__stop_weld_zeros");

typedef struct Holding {
  void *start;
  u64 mapped_size; // 0 for what calloc gave
  struct Holding *next;
} Holding;

static Holding *holdings;
static jmp_buf exit_point;

static void *hold(void *start, u64 mapped_size) {
  Holding *holding = malloc(sizeof *holding);
  *holding = (Holding){start, mapped_size, holdings};
  holdings = holding;
  return start;
}

void *trial_calloc(size_t count, size_t size) { return hold(calloc(count, size), 0); }

void *trial_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset) {
  void *start = mmap(address, size, protection, flags, fd, offset);
  return start == MAP_FAILED ? start : hold(start, size);
}

// libFuzzer's timer sends SIGALRM, which weld's own handler would take for a reason to end.
sighandler_t trial_signal(int number, sighandler_t handler) {
  return number == SIGALRM && handler != SIG_DFL ? SIG_DFL : signal(number, handler);
}

void trial_exit(int status) { longjmp(exit_point, 1); }

static void release_holdings(void) {
  for (Holding *next; holdings; holdings = next) {
    next = holdings->next;
    if (holdings->mapped_size)
      munmap(holdings->start, holdings->mapped_size);
    else
      free(holdings->start);
    free(holdings);
  }
}

// The sanitizer has put forbidden bytes between the variables. `from` is NULL for zeros.
__attribute__((no_sanitize("address"))) static void copy_all(volatile u8 *to,
                                                             const volatile u8 *from, u64 size) {
  for (u64 i = 0; i < size; i++)
    to[i] = from ? from[i] : 0;
}

void run_trial(Trial *trial, Bytes input) {
  static u8 *first_data;
  static int first_free_descriptor;
  if (!first_data) {
    first_data = calloc(1, data_end - data_start);
    copy_all(first_data, data_start, data_end - data_start);
    first_free_descriptor = dup(STDERR_FILENO);
  }
  if (!setjmp(exit_point))
    trial(input);
  release_holdings();
  closefrom(first_free_descriptor);
  copy_all(data_start, first_data, data_end - data_start);
  copy_all(zeros_start, NULL, zeros_end - zeros_start);
}
