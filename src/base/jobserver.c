// The jobserver client: finding the pipe, then taking and returning tokens. MAKEFLAGS names the
// pipe as `--jobserver-auth=R,W`, with two descriptors, or since make 4.4 as
// `--jobserver-auth=fifo:PATH`.
#include "base/jobserver.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/parallel.h"
#include "base/process.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
  const char *path; // NULL if there is no jobserver.
  int fd;           // 0 until the pipe is opened.
  u8 tokens[MOST_THREADS];
  _Atomic u32 held;
} jobserver;

// Copies the word at `*at`, and moves past it. make puts a backslash before a blank or a backslash.
static const char *take_word(const char **at) {
  Buffer word = {0};
  for (; **at && !isblank((u8) * *at); ++*at) {
    *at += **at == '\\' && (*at)[1];
    PUSH(&word, **at);
  }
  *at += strspn(*at, " \t");
  PUSH(&word, '\0');
  return (const char *)word.items;
}

// The value of the last of the options that name a jobserver, or NULL.
static const char *find_address(const char *flags) {
  const char *address = NULL;
  while (flags && *flags) {
    const char *word = take_word(&flags);
    if (starts_with(word, "--jobserver-auth=") || starts_with(word, "--jobserver-fds="))
      address = strchr(word, '=') + 1;
  }
  return address;
}

// Opening the pipe afresh gives a descriptor that can be non-blocking without affecting make's.
static const char *path_of_pipe(const char *address) {
  char *comma;
  int reader = (int)strtol(address, &comma, 10);
  struct stat in, out;
  if (*comma != ',' || fstat(reader, &in) != 0 ||
      fstat((int)strtol(comma + 1, NULL, 10), &out) != 0 || in.st_ino != out.st_ino)
    return NULL;
  return format("/proc/self/fd/%d", reader);
}

void find_jobserver(void) {
  const char *address = find_address(getenv("MAKEFLAGS"));
  if (!address)
    return;
  const char *path =
      starts_with(address, "fifo:") ? address + strlen("fifo:") : path_of_pipe(address);
  struct stat status;
  if (path && stat(path, &status) == 0 && S_ISFIFO(status.st_mode))
    jobserver.path = path;
}

bool has_jobserver(void) { return jobserver.path; }

void forget_jobserver(void) {
  jobserver.path = NULL;
  jobserver.held = 0;
}

void keep_tokens(u32 count) {
  u32 held = jobserver.held;
  if (held <= count)
    return;
  sigset_t previous = hold_signals();
  // The exchange is atomic because a helper thread that fails runs the cleanups, and so gets here
  // too.
  if (atomic_compare_exchange_strong(&jobserver.held, &held, count))
    write_descriptor(jobserver.fd, (Bytes){jobserver.tokens + count, held - count});
  release_signals(previous);
}

static void return_tokens(void) { keep_tokens(0); }

u32 take_tokens(u32 wanted) {
  if (!jobserver.path)
    return wanted;
  if (!jobserver.fd) {
    jobserver.fd = open(jobserver.path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    register_cleanup(return_tokens);
  }
  u32 held = jobserver.held;
  if (held >= wanted)
    return wanted;
  // Signals are held until the new tokens are counted, or the handler would fail to return them.
  sigset_t previous = hold_signals();
  ssize_t got = TEMP_FAILURE_RETRY(
      read(jobserver.fd, jobserver.tokens + held, min(wanted, MOST_THREADS) - held));
  if (got > 0)
    jobserver.held = held += got;
  release_signals(previous);
  return held;
}
