// Memory. A link is short, so everything is allocated from per-thread arenas and never freed.
#pragma once

#include "base/types.h"

#include <stdarg.h>

// Zeroed memory, aligned for any type. Running out ends the process.
void *allocate(u64 size) __attribute__((malloc, returns_nonnull));

// From now on, back new memory with huge pages: slower to touch once, faster to fill.
void arena_use_huge_pages(void);
enum { HUGE_PAGE = 2 << 20 };

#define NEW(Type) ((Type *)allocate(sizeof(Type)))
#define NEW_ARRAY(Type, count) ((Type *)allocate(sizeof(Type) * (u64)(count)))

// A new array of `count` items that starts with the `kept` first ones of another.
#define ENLARGE(array, kept, count)                                                                \
  enlarge(array, sizeof *(array) * (u64)(kept), sizeof *(array) * (u64)(count))
void *enlarge(const void *old, u64 kept_size, u64 size) __attribute__((returns_nonnull));

char *copy_text(Text text);
char *format(const char *pattern, ...) PRINTF_LIKE(1);
char *format_list(const char *pattern, va_list arguments) __attribute__((format(printf, 1, 0)));

// "512 B", "1.5 MiB"
const char *spell_size(u64 size);

// A growing array. A zeroed one is empty, and pushing may move its items.
#define VEC(Type)                                                                                  \
  struct {                                                                                         \
    Type *items;                                                                                   \
    u32 count, capacity;                                                                           \
  }

#define PUSH(vec, ...)                                                                             \
  do {                                                                                             \
    __auto_type vec_ = (vec);                                                                      \
    __typeof__(*vec_->items) item_ = __VA_ARGS__;                                                  \
    if (vec_->count == vec_->capacity)                                                             \
      vec_->items = grow_array(vec_->items, &vec_->capacity, sizeof(__typeof__(item_)));           \
    vec_->items[vec_->count++] = item_;                                                            \
  } while (0)

// Runs the statement that follows with `item` pointing at each element of a VEC in turn.
#define EACH(item, vec)                                                                            \
  for (__typeof__(*(vec).items) *item = (vec).items,                                               \
                                *item##_end = item ? item + (vec).count : item;                    \
       item != item##_end; item++)

void *grow_array(const void *items, u32 *capacity, u64 item_size) __attribute__((returns_nonnull));

typedef VEC(u32) IdList;
typedef VEC(const char *) StringList;
typedef VEC(u8) Buffer;

// Adds bytes to a buffer and returns the offset at which they start.
u32 append(Buffer *buffer, const void *data, u32 size);
void append_format(Buffer *buffer, const char *pattern, ...) PRINTF_LIKE(2);

static inline Bytes bytes_in(Buffer buffer) { return (Bytes){buffer.items, buffer.count}; }

#define STRINGS(...)                                                                               \
  copy_strings(                                                                                    \
      (StringList){(const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})), 0})
StringList copy_strings(StringList strings);
StringList join_lists(StringList first, StringList second);

// The parts of a string between any of the separators, less the empty ones.
StringList split_string(const char *string, const char *separators);
