// Mapped inputs: a list of them, and the checks and fault handlers that read it. look_for_changes
// may run in a signal handler, so it uses only system calls.
#include "base/mappings.h"

#include "base/arena.h"
#include "base/atomic.h"
#include "base/file.h"
#include "base/parallel.h"
#include "base/process.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

typedef struct Mapping {
  const char *path;
  struct stat status;
  struct Mapping *next;
} Mapping;

static Mapping *_Atomic mappings;
static struct sigaction previous_segv_action;

void note_mapping(const char *path, const struct stat *status) {
  Mapping *mapping = NEW(Mapping);
  *mapping = (Mapping){path, *status, mappings};
  while (!atomic_compare_exchange_weak(&mappings, &mapping->next, mapping))
    continue;
}

// Several threads may fault at once. The first prints the error and exits, and the others wait.
static _Noreturn void exit_with_error(const char *subject, const char *problem) {
  static atomic_flag is_reported = ATOMIC_FLAG_INIT;
  while (atomic_flag_test_and_set(&is_reported))
    pause();
  const char *parts[] = {"weld: error: ", subject, problem};
  for (u32 i = 0; i < COUNT_OF(parts); i++)
    write_descriptor(STDERR_FILENO, bytes_of(parts[i]));
  clean_up();
  _exit(1);
}

// A file that was deleted or replaced is harmless, because the mapping keeps the old inode. A new
// modification time alone is no proof of a change, since builds touch files, but after a fault it
// is taken as the explanation.
static bool has_changed(const Mapping *mapping, bool has_faulted) {
  const struct stat *then = &mapping->status;
  struct stat now;
  if (stat(mapping->path, &now) != 0 || now.st_ino != then->st_ino || now.st_dev != then->st_dev)
    return false;
  return now.st_size != then->st_size ||
         (has_faulted && memcmp(&now.st_mtim, &then->st_mtim, sizeof now.st_mtim) != 0);
}

static void look_for_changes(bool has_faulted) {
  for (const Mapping *mapping = mappings; mapping; mapping = mapping->next)
    if (has_changed(mapping, has_faulted))
      exit_with_error(mapping->path, " was changed while weld was reading it\n");
}

void check_mappings(void) { look_for_changes(false); }

typedef struct {
  VEC(const Mapping *) all;
  bool has_found;
} MappingCheck;

static void check_range(void *context, u32 begin, u32 end) {
  MappingCheck *check = context;
  for (u32 i = begin; i < end; i++)
    if (has_changed(check->all.items[i], false))
      STORE_RELAXED(&check->has_found, true);
}

// The main thread reports a change, since the cleanup actions expect no other to be at work.
void check_mappings_in_parallel(void) {
  MappingCheck check = {0};
  for (const Mapping *mapping = mappings; mapping; mapping = mapping->next)
    PUSH(&check.all, mapping);
  parallel_ranges(check.all.count, 32, check_range, &check);
  if (check.has_found)
    check_mappings();
}

static void on_fault(int number) {
  look_for_changes(true);
  if (number == SIGBUS)
    exit_with_error("a mapped file", " has been cut short, or its disk is full or failing\n");
  // No input explains the fault, so it is a bug in weld. Returning repeats the faulting
  // instruction, and the previous action then handles the signal.
  clean_up();
  sigaction(SIGSEGV, &previous_segv_action, NULL);
}

void install_fault_handlers(void) {
  struct sigaction action = {.sa_handler = on_fault};
  sigaction(SIGBUS, &action, NULL);
  sigaction(SIGSEGV, &action, &previous_segv_action);
}
