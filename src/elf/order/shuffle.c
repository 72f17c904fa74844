// A seed gives the same order on every machine, since the generator is weld's own.
#include "elf/order/shuffle.h"

#include "base/digest.h"
#include "elf/order/order.h"

// Constructors of one priority may run in any order, and that is worth testing too.
static bool may_be_shuffled(const Section *section) {
  return may_be_reordered(section) || section->type == SHT_INIT_ARRAY ||
         section->type == SHT_FINI_ARRAY;
}

static void swap(Keyed *a, Keyed *b) {
  Keyed kept = *a;
  *a = *b;
  *b = kept;
}

void shuffle_members(Keyed *members, u32 count, const Sections *sections, const Options *options) {
  EACH(shuffle, options->shuffles) {
    IdList places = {0};
    for (u32 i = 0; i < count; i++) {
      const Section *section = &sections->all[value_of(members[i])];
      if (glob_matches(&shuffle->sections, section->name) && may_be_shuffled(section))
        PUSH(&places, i);
    }
    bool reverses = shuffle->seed == SEED_THAT_REVERSES;
    for (u32 i = 0; i < (reverses ? places.count / 2 : places.count); i++) {
      u32 other =
          reverses ? places.count - 1 - i : digest(BYTES_OF(i), shuffle->seed).low % (i + 1);
      swap(&members[places.items[i]], &members[places.items[other]]);
    }
  }
}
