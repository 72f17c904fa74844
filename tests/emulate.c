// Preloaded into the tests for a processor that this machine is not. When the kernel cannot run a
// program, it is run by the emulator that $EMULATOR names, so the tests need not know.
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int execve(const char *path, char *const argv[], char *const envp[]) {
  typeof(execve) *next = (typeof(execve) *)dlsym(RTLD_NEXT, "execve");
  next(path, argv, envp);
  char *emulator = getenv("EMULATOR");
  if (errno != ENOEXEC || !emulator)
    return -1;
  int count = 0;
  while (argv[count])
    count++;
  char *words[count + 2];
  words[0] = emulator;
  words[1] = (char *)path;
  memcpy(words + 2, argv + 1, count * sizeof(char *));
  return next(emulator, words, envp);
}

int execv(const char *path, char *const argv[]) { return execve(path, argv, environ); }

// The C library's own would hand such a program to the shell.
int execvp(const char *file, char *const argv[]) {
  return strchr(file, '/') ? execve(file, argv, environ) : execvpe(file, argv, environ);
}
