// Strings get the same number exactly when they are equal, while the table grows under contention.
// A number that was given to no string has no text.
#include "base/intern.h"
#include "base/atomic.h"
#include "base/map.h"
#include "base/parallel.h"
#include "check.h"

enum { COUNT = 200000 };

typedef struct {
  Interner *table;
  Text strings[COUNT];
  u32 numbers[COUNT];
} InternTest;

static void intern_range(void *context, u32 begin, u32 end) {
  InternTest *test = context;
  intern_chunk(test->table, test->strings + begin, end - begin, test->numbers + begin);
}

static void check_numbers(void) {
  InternTest *test = NEW(InternTest);
  test->table = new_interner(0);
  for (u32 i = 0; i < COUNT; i++)
    test->strings[i] = text_of(random_string("abc", i % 64 ? 14 : 600));
  parallel_ranges(COUNT, INTERN_CHUNK, intern_range, test);

  Map first_numbers = {0};
  for (u32 i = 0; i < COUNT; i++) {
    u32 number = test->numbers[i], *first = map_slot(&first_numbers, test->strings[i]);
    *first = *first ? *first : number;
    CHECK(number && number == *first && number < interned_limit(test->table));
    CHECK(text_is(interned_text(test->table, number), test->strings[i].data));
    CHECK(find_interned(test->table, test->strings[i]) == number);
  }
  CHECK(map_get(&first_numbers, test->strings[0]) == test->numbers[0]);
  CHECK(!find_interned(test->table, text_of("d")) && !map_get(&first_numbers, text_of("d")));
}

enum { RACES = 1000, LONGEST_WAIT = 1 << 20 };

typedef struct {
  Interner *table;
  Text string;
  u32 arrived;
} Race;

// Each task waits for the other. The wait has a limit, because one thread may run both tasks.
static void run_race(void *context, u32 index) {
  Race *race = context;
  ATOMIC_ADD(&race->arrived, 1);
  for (u32 spins = 0; spins < LONGEST_WAIT && LOAD_RELAXED(&race->arrived) < 2; spins++)
    continue;
  intern(race->table, race->string);
}

// Two threads intern one string at the same moment, and the loser's number stays unused.
static void check_unused_numbers(void) {
  Race race = {new_interner(0), text_of(format("s%u", random_below(UINT32_MAX))), 0};
  parallel_for(2, run_race, &race);
  u32 winner = find_interned(race.table, race.string);
  for (u32 number = 0; number < interned_limit(race.table); number++)
    CHECK((interned_text(race.table, number).size != 0) == (number == winner));
}

int main(void) {
  set_thread_count(4, false);
  check_numbers();
  for (u32 i = 0; i < RACES; i++)
    check_unused_numbers();
}
