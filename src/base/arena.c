// Arena allocation: first the per-thread bump allocator, then vectors and strings.
#include "base/arena.h"

#include "base/diagnostics.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { REGION_SIZE = 32 << 20, CACHE_LINE = 64 };

// The unused part of the calling thread's current region.
static _Thread_local u8 *cursor;
static _Thread_local u64 room;
static _Thread_local u8 *populated; // The pages before this need no more of `populate`.

// Even the smallest link gains from huge pages: one costs less to fault in and to free than the 300
// small pages that it would use. The kernel uses them only for aligned ranges.
static u8 *map_region(u64 size) {
  u8 *start =
      mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED)
    die_out_of_memory();
  start += -(uintptr_t)start % HUGE_PAGE;
  madvise(start, size, MADV_HUGEPAGE);
  return start;
}

// Where the system has no huge pages, faulting small ones in singly would be a fifth of a link's
// time. A large allocation is left alone, since it may never be used in full.
static void populate(u8 *start, u64 size) {
  enum { STEP = 256 << 10 };
  u8 *end = start + size + -(uintptr_t)(start + size) % STEP;
  if (size <= STEP / 4)
    madvise(populated, end - populated, POPULATE_WRITE);
  populated = end;
}

// A very large allocation gets a region of its own, so that the rest of the current one is not
// wasted. Allocations of 1 KiB or more start on a cache line.
static void *bump(u64 size) {
  if (size > REGION_SIZE / 2)
    return map_region(size);
  u64 padding = -(uintptr_t)cursor % (size >= 1024 ? CACHE_LINE : _Alignof(max_align_t));
  if (padding + size >= room) {
    populated = cursor = map_region(REGION_SIZE);
    room = REGION_SIZE;
    padding = 0;
  }
  u8 *start = cursor + padding;
  if (start + size > populated)
    populate(start, size);
  cursor = start + size;
  room -= padding + size;
  return start;
}

void *allocate(u64 size) {
  if (size > (u64)1 << 46)
    die_out_of_memory();
#ifdef WELD_CHECKED_MEMORY
  // AddressSanitizer sees the bounds only of what the C library hands out.
  (void)bump;
  void *memory = calloc(1, size);
  if (!memory)
    die_out_of_memory();
  return memory;
#else
  return bump(size);
#endif
}

void *enlarge(const void *old, u64 kept_size, u64 size) {
  void *moved = allocate(size);
  return kept_size ? memcpy(moved, old, kept_size) : moved;
}

void *grow_array(const void *items, u32 *capacity, u64 item_size) {
  u64 old = *capacity;
  if (old > UINT32_MAX / 2)
    die_out_of_memory();
  *capacity = max(2 * old, 4);
  return enlarge(items, items ? old * item_size : 0, *capacity * item_size);
}

u32 append(Buffer *buffer, const void *data, u32 size) {
  u32 offset = buffer->count;
  memcpy(reserve(buffer, size), data, size);
  buffer->count += size;
  return offset;
}

char *copy_text(Text text) {
  char *copy = allocate((u64)text.size + 1);
  return text.size ? memcpy(copy, text.data, text.size) : copy;
}

char *format_list(const char *pattern, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  u64 size = (u64)vsnprintf(NULL, 0, pattern, again) + 1;
  va_end(again);
  char *text = allocate(size);
  vsnprintf(text, size, pattern, arguments);
  return text;
}

char *format(const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  char *text = format_list(pattern, arguments);
  va_end(arguments);
  return text;
}

const char *spell_size(u64 size) {
  u32 power = size ? (63 - __builtin_clzll(size)) / 10 : 0;
  return power
             ? format("%.1f %ciB", (double)size / (double)((u64)1 << 10 * power), " KMGTPE"[power])
             : format("%lu B", size);
}

u8 *reserve(Buffer *buffer, u32 size) {
  while (!buffer->items || buffer->capacity - buffer->count < size)
    buffer->items = grow_array(buffer->items, &buffer->capacity, 1);
  return buffer->items + buffer->count;
}

// Most texts fit in the room that the buffer has, and are formatted only once.
void append_format(Buffer *buffer, const char *pattern, ...) {
  for (u32 size = 0, spare = 0; size >= spare;) {
    char *out = (char *)reserve(buffer, size + 1);
    spare = buffer->capacity - buffer->count;
    va_list arguments;
    va_start(arguments, pattern);
    size = vsnprintf(out, spare, pattern, arguments);
    va_end(arguments);
    buffer->count += size < spare ? size : 0;
  }
}

StringList copy_strings(StringList strings) {
  StringList copy = {0};
  EACH(string, strings)
    PUSH(&copy, *string);
  return copy;
}

StringList join_lists(StringList first, StringList second) {
  StringList both = copy_strings(first);
  EACH(string, second)
    PUSH(&both, *string);
  return both;
}

StringList split_string(const char *string, const char *separators) {
  StringList parts = {0};
  char *rest = copy_text(text_of(string));
  for (const char *part; (part = strsep(&rest, separators));)
    if (*part)
      PUSH(&parts, part);
  return parts;
}
