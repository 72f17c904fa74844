// Tail merging sorts the strings by their bytes from last to first, with a string after all those
// that end in it: "weld", "old", "ld". A string is then a tail only if it ends the one before.
//
// Mangled names have long endings in common, which a plain sort would compare again and again. So
// this is a multikey quicksort (Bentley and Sedgewick, "Fast Algorithms for Sorting and Searching
// Strings", 1997), whose digits are seven bytes each.
#include "passes/tail_merge.h"

#include "base/parallel.h"

enum { DIGIT_SIZE = 7, FEWEST_FOR_THREADS = GRAIN_OF(1024) };

typedef struct {
  u64 digit;
  Text rest; // The bytes before the digit.
  u32 number;
} SortedString;

typedef struct {
  SortedString *items;
  u32 count;
} Strings;

// Past its start, a string reads as 0xff. The low byte counts that padding.
static void take_digit(SortedString *string) {
  u32 size = min(string->rest.size, DIGIT_SIZE);
  u8 bytes[sizeof(u64)] = {DIGIT_SIZE - size, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff};
  string->rest.size -= size;
  const char *start = string->rest.data + string->rest.size;
  if (LIKELY(string->rest.size)) {
    string->digit = load64(start - 1) & ~(u64)0xff;
    return;
  }
  memcpy(bytes + sizeof bytes - size, start, size);
  string->digit = load64(bytes);
}

// Moves the strings whose digit is at most `limit` to the front, and returns them. The loop has no
// branch that the processor could guess wrongly.
static Strings split_front(Strings *strings, u64 limit) {
  Strings front = {strings->items, 0};
  for (u32 i = 0; i < strings->count; i++) {
    SortedString string = strings->items[i];
    strings->items[i] = front.items[front.count];
    front.items[front.count] = string;
    front.count += string.digit <= limit;
  }
  *strings = (Strings){front.items + front.count, strings->count - front.count};
  return front;
}

// Divides the strings into those below, at and above a pivot. Those at it go on to the next digit.
static void partition(Strings all, Strings *parts) {
  u64 scramble = (all.items->digit + all.count) * 0x9e3779b97f4a7c15 >> 32;
  u64 pivot = all.items[scramble * all.count >> 32].digit;
  parts[1] = split_front(&all, pivot);
  parts[0] = pivot ? split_front(&parts[1], pivot - 1) : (Strings){0};
  parts[2] = all;
  for (u32 i = 0; parts[1].count > 1 && i < parts[1].count; i++)
    take_digit(&parts[1].items[i]);
}

static void sort_part(void *parts, u32 index);

// The largest part is left to the loop, so that the recursion is shallow. But if it is only about
// half, it can go to another thread.
static void sort_backwards(Strings strings) {
  while (strings.count > 1) {
    Strings parts[3];
    partition(strings, parts);
    u32 largest = parts[1].count > parts[0].count;
    largest = parts[2].count > parts[largest].count ? 2 : largest;
    if (strings.count > FEWEST_FOR_THREADS && parts[largest].count < strings.count / 8 * 7) {
      parallel_for(COUNT_OF(parts), sort_part, parts);
      return;
    }
    for (u32 i = 0; i < COUNT_OF(parts); i++)
      if (i != largest)
        sort_backwards(parts[i]);
    strings = parts[largest];
  }
}

static void sort_part(void *parts, u32 index) { sort_backwards(((Strings *)parts)[index]); }

typedef struct {
  const Interner *interner;
  IdList numbers;
  Strings strings;
  bool *is_tail; // Parallel to `strings`, once they are sorted.
} TailFinder;

static void list_strings(void *context, u32 begin, u32 end) {
  const TailFinder *finder = context;
  for (u32 i = begin; i < end; i++) {
    u32 number = finder->numbers.items[i];
    finder->strings.items[i] =
        (SortedString){.rest = interned_text(finder->interner, number), .number = number};
    take_digit(&finder->strings.items[i]);
  }
}

static void compare_neighbours(void *context, u32 begin, u32 end) {
  const TailFinder *finder = context;
  for (u32 i = max(begin, 1); i < end; i++) {
    Text before = interned_text(finder->interner, finder->strings.items[i - 1].number),
         own = interned_text(finder->interner, finder->strings.items[i].number);
    finder->is_tail[i] = own.size < before.size &&
                         memcmp(before.data + before.size - own.size, own.data, own.size) == 0;
  }
}

u32 *find_containers(const Interner *interner, IdList numbers) {
  TailFinder finder = {.interner = interner,
                       .numbers = numbers,
                       .strings = {NEW_SHARED_ARRAY(SortedString, numbers.count), numbers.count},
                       .is_tail = NEW_ARRAY(bool, numbers.count)};
  parallel_ranges(numbers.count, FINE_GRAIN, list_strings, &finder);
  sort_backwards(finder.strings);
  parallel_ranges(numbers.count, FINE_GRAIN, compare_neighbours, &finder);
  u32 *containers = NEW_ARRAY(u32, interned_limit(interner));
  for (u32 i = 0, container = 0; i < numbers.count; i++)
    if (finder.is_tail[i])
      containers[finder.strings.items[i].number] = container;
    else
      container = finder.strings.items[i].number;
  return containers;
}
