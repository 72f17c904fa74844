// What the unit tests share: an assertion, and random numbers that are the same in every run.
#pragma once

#include "base/arena.h"

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)                                                                           \
  do {                                                                                             \
    if (!(condition)) {                                                                            \
      fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition);                      \
      exit(1);                                                                                     \
    }                                                                                              \
  } while (0)

static inline u32 random_below(u64 limit) {
  static u64 state = 1;
  state = state * 6364136223846793005 + 1442695040888963407;
  return (state >> 32) * limit >> 32;
}

static inline char *random_string(const char *alphabet, u32 longest) {
  u32 size = random_below(longest + 1);
  char *string = allocate(size + 1);
  for (u32 i = 0; i < size; i++)
    string[i] = alphabet[random_below(strlen(alphabet))];
  return string;
}
