// The basic types and helpers that every file uses: integers, byte ranges, strings and arithmetic.
#pragma once

#include <ctype.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int32_t i32;
typedef int64_t i64;

typedef struct {
  const u8 *data;
  u64 size;
} Bytes;

// Text that need not end in a NUL. Print it with "%.*s" and TEXT_ARGS.
typedef struct {
  const char *data;
  u32 size;
} Text;

#define TEXT_ARGS(text) (int)(text).size, (text).data
#define BYTES_OF(object) ((Bytes){(const u8 *)&(object), sizeof(object)})
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PRINTF_LIKE(n) __attribute__((format(printf, n, (n) + 1)))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define COLD __attribute__((cold))
#define PACKED __attribute__((packed))

static inline u64 min(u64 a, u64 b) { return a < b ? a : b; }
static inline u64 max(u64 a, u64 b) { return a > b ? a : b; }
static inline u64 divide_up(u64 n, u64 divisor) { return (n + divisor - 1) / divisor; }
static inline u64 align_up(u64 n, u64 power) { return (n + power - 1) & ~(power - 1); }
static inline bool is_power_of_two(u64 n) { return n && !(n & (n - 1)); }

// Returns the exponent of the least power of two that is at least n.
static inline u32 ceil_log2(u64 n) { return n <= 1 ? 0 : 64 - __builtin_clzll(n - 1); }

// Whether `size` bytes at `offset` lie within `limit`, without overflowing.
static inline bool fits(u64 offset, u64 size, u64 limit) {
  return offset <= limit && size <= limit - offset;
}

static inline Text text_of(const char *string) { return (Text){string, strlen(string)}; }
static inline Bytes bytes_of(const char *string) {
  return (Bytes){(const u8 *)string, strlen(string)};
}
static inline bool equal(const char *a, const char *b) { return strcmp(a, b) == 0; }

static inline bool text_is(Text text, const char *string) {
  return text.size == strlen(string) && memcmp(text.data, string, text.size) == 0;
}

static inline bool starts_with(const char *string, const char *prefix) {
  return strncmp(string, prefix, strlen(prefix)) == 0;
}

static inline bool ends_with(const char *string, const char *suffix) {
  u64 size = strlen(string), tail = strlen(suffix);
  return size >= tail && equal(string + size - tail, suffix);
}

static inline bool is_c_identifier(const char *name) {
  bool valid = *name != '.' && *name && !isdigit((u8)*name);
  for (; valid && *name; name++)
    valid = isalnum((u8)*name) || *name == '_';
  return valid;
}

static inline bool bytes_contain(Bytes bytes, const char *string) {
  return bytes.size && memmem(bytes.data, bytes.size, string, strlen(string));
}

static inline bool bytes_start_with(Bytes bytes, const char *prefix) {
  return bytes.size >= strlen(prefix) && memcmp(bytes.data, prefix, strlen(prefix)) == 0;
}

// Little-endian words at any alignment. weld runs on little-endian hosts only.
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the host must be little-endian");

static inline u32 load32(const void *from) {
  u32 value;
  memcpy(&value, from, sizeof value);
  return value;
}

static inline u64 load64(const void *from) {
  u64 value;
  memcpy(&value, from, sizeof value);
  return value;
}

static inline void store16(void *to, u16 value) { memcpy(to, &value, sizeof value); }
static inline void store32(void *to, u32 value) { memcpy(to, &value, sizeof value); }
static inline void store64(void *to, u64 value) { memcpy(to, &value, sizeof value); }

// These take a size of 1, 2, 4 or 8. memcpy would be much slower, since the size is not constant.
static inline u64 load_sized(const u8 *from, u32 size) {
  if (size >= 4)
    return size == 8 ? load64(from) : load32(from);
  return size == 2 ? from[0] | from[1] << 8 : from[0];
}

static inline void store_sized(u8 *to, u32 size, u64 value) {
  if (size == 8)
    store64(to, value);
  else if (size == 4)
    store32(to, value);
  else if (size == 2)
    store16(to, value);
  else
    *to = value;
}

// Counts the set bits. __builtin_popcountll is a library call on baseline x86-64, which is too slow
// for the hot loop that uses this.
static inline u32 count_bits(u64 bits) {
  bits -= bits >> 1 & 0x5555555555555555;
  bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
  return ((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
}

// The empty statement counts as an effect. Without one, GCC removes a call of a function that does
// nothing but prefetch.
static ALWAYS_INLINE void prefetch(const void *address) {
  __builtin_prefetch(address);
  __asm__ volatile("");
}

static inline void prefetch_bytes(const void *start, u64 size) {
  for (u64 offset = 0; offset < size; offset += 64)
    prefetch((const u8 *)start + offset);
  if (size)
    prefetch((const u8 *)start + size - 1);
}

// A processor may drop prefetches that come too quickly, so a long range is really read. Only
// as much is read as the cache can be expected to keep.
static inline void read_ahead(const void *start, u64 size) {
  for (u64 offset = 0; offset < min(size, 1 << 20); offset += 64)
    (void)((const volatile u8 *)start)[offset];
}
