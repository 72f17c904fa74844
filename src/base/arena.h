// Arena allocation, and the growing arrays and strings that are built on it.
//
// A link makes millions of small allocations and needs nearly all of them until it exits, so weld
// never frees memory. Each thread has an arena: a large region of fresh pages and a pointer to its
// first unused byte. Allocating only advances the pointer, with no lock and no header. When the
// region is used up, the thread maps another. For the rest of weld this means:
//
// - New memory is zeroed at no extra cost, because the kernel supplies zeroed pages. Most types are
//   therefore designed so that a zeroed value is valid and empty.
// - Nothing owns memory. A pointer stays valid until the process exits, in every thread.
// - Temporary memory is never reclaimed, so a long loop should reuse its buffers.
#pragma once

#include "base/types.h"

#include <stdarg.h>

// Returns zeroed memory, aligned for any type. Running out of memory ends the process.
void *allocate(u64 size) __attribute__((malloc, returns_nonnull));

enum { HUGE_PAGE = 2 << 20 };
enum { POPULATE_WRITE = 23 }; // Older C libraries lack MADV_POPULATE_WRITE.

#define NEW(Type) ((Type *)allocate(sizeof(Type)))
#define NEW_ARRAY(Type, count) ((Type *)allocate(sizeof(Type) * (u64)(count)))

// Copies a variable into the arena, so that it outlives its function.
#define NEW_COPY(variable) ((typeof(variable) *)ENLARGE(&(variable), 1, 1))

// Returns a new array of `count` items that starts with a copy of the first `kept` items of
// `array`.
#define ENLARGE(array, kept, count)                                                                \
  enlarge(array, sizeof *(array) * (u64)(kept), sizeof *(array) * (u64)(count))
void *enlarge(const void *old, u64 kept_size, u64 size) __attribute__((returns_nonnull));

// These return new NUL-terminated strings. `format` takes the arguments of printf.
char *copy_text(Text text);
char *format(const char *pattern, ...) PRINTF_LIKE(1);
char *format_list(const char *pattern, va_list arguments) __attribute__((format(printf, 1, 0)));

// Formats a size for people to read, such as "512 B" or "1.5 MiB".
const char *spell_size(u64 size);

// A vector, or growing array. A zeroed vector is empty. PUSH may move the items, after which old
// pointers refer to a stale copy.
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

// Doubles `*capacity` and returns the moved items. If `items` is NULL, nothing is copied.
void *grow_array(const void *items, u32 *capacity, u64 item_size) __attribute__((returns_nonnull));

typedef VEC(u32) IdList;
typedef VEC(const char *) StringList;
typedef VEC(u8) Buffer;

static inline void append_ids(IdList *list, IdList more) {
  EACH(id, more)
    PUSH(list, *id);
}

// Makes room for `size` more bytes in a buffer, and returns where they would start.
u8 *reserve(Buffer *buffer, u32 size);

// Adds bytes to a buffer and returns the offset at which they start.
u32 append(Buffer *buffer, const void *data, u32 size);
void append_format(Buffer *buffer, const char *pattern, ...) PRINTF_LIKE(2);

static inline Bytes bytes_in(Buffer buffer) { return (Bytes){buffer.items, buffer.count}; }

// Makes a StringList of its arguments.
#define STRINGS(...)                                                                               \
  copy_strings(                                                                                    \
      (StringList){(const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})), 0})
StringList copy_strings(StringList strings);
StringList join_lists(StringList first, StringList second);

// Splits a string at each character that is in `separators`, and leaves out the empty parts.
StringList split_string(const char *string, const char *separators);
