// One pass finds all the strings: at nearly every place, one bit says that none ends there.
#include "lto/cache/stamps.h"

enum { FILTER_BITS = 18 };

static u64 filter_bit(const u8 *tail) {
  return load64(tail) * 0x9e3779b97f4a7c15 >> (64 - FILTER_BITS);
}

bool add_swap(Swaps *swaps, Swap swap) {
  const u8 *tail = swap.from.data + swap.from.size - SWAP_TAIL;
  u32 *number = map_slot(&swaps->numbers, (Text){(const char *)tail, SWAP_TAIL});
  if (*number)
    return false;
  PUSH(&swaps->all, swap);
  *number = swaps->all.count;
  swaps->filter = swaps->filter ? swaps->filter : allocate(1 << FILTER_BITS >> 3);
  swaps->filter[filter_bit(tail) / 64] |= (u64)1 << filter_bit(tail) % 64;
  return true;
}

Bytes apply_swaps(const Swaps *swaps, Bytes bytes) {
  u8 *copy = NULL;
  for (u64 end = SWAP_TAIL; swaps->filter && end <= bytes.size; end++) {
    const u8 *tail = bytes.data + end - SWAP_TAIL;
    if (!(swaps->filter[filter_bit(tail) / 64] >> filter_bit(tail) % 64 & 1))
      continue;
    u32 number = map_get(&swaps->numbers, (Text){(const char *)tail, SWAP_TAIL});
    const Swap *swap = number ? &swaps->all.items[number - 1] : NULL;
    u64 size = swap ? swap->from.size : 0;
    if (!swap || size > end || memcmp(bytes.data + end - size, swap->from.data, size) != 0)
      continue;
    copy = copy ? copy : enlarge(bytes.data, bytes.size, bytes.size);
    memcpy(copy + end - size, swap->to.data, size);
  }
  return copy ? (Bytes){copy, bytes.size} : bytes;
}

Key key_for_name(Map *counts, const char *name) {
  KeyMaker maker = start_key(name);
  mix_number(&maker, (*map_slot(counts, text_of(name)))++);
  return finish_key(&maker);
}
