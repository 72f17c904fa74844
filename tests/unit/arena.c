// Allocations are zeroed, aligned and disjoint, and vectors keep their contents as they grow.
#include "check.h"

static void check_allocations(void) {
  enum { COUNT = 2000 };
  static Bytes blocks[COUNT];
  for (u32 i = 0; i < COUNT; i++) {
    u64 size = random_below(i % 500 ? 3000 : 20 << 20);
    u8 *block = allocate(size);
    CHECK((uintptr_t)block % 16 == 0);
    CHECK(size == 0 || (block[0] == 0 && memcmp(block, block + 1, size - 1) == 0));
    blocks[i] = (Bytes){memset(block, (int)(i % 255 + 1), size), size};
  }
  for (u32 i = 0; i < COUNT; i++)
    CHECK(!blocks[i].size ||
          (blocks[i].data[0] == i % 255 + 1 && blocks[i].data[blocks[i].size - 1] == i % 255 + 1));
}

static void check_growth(void) {
  IdList list = {0};
  Buffer buffer = {0};
  for (u32 i = 0; i < 10000; i++) {
    PUSH(&list, i);
    CHECK(append(&buffer, &i, sizeof i) == 4 * i);
  }
  u32 expected = 0;
  EACH(item, list)
    CHECK(*item == expected++);
  CHECK(expected == 10000 && memcmp(buffer.items, list.items, buffer.count) == 0);
}

int main(void) {
  check_allocations();
  check_growth();
  CHECK(equal(format("%s-%d", "a", 12), "a-12"));
}
