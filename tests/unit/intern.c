// Strings get the same number exactly when they are equal, while the table grows under contention.
#include "base/intern.h"
#include "base/map.h"
#include "base/parallel.h"
#include "check.h"

enum { COUNT = 200000 };

typedef struct {
  Interner *table;
  Text strings[COUNT];
  u32 numbers[COUNT];
} Job;

static void intern_range(void *context, u32 begin, u32 end) {
  Job *job = context;
  intern_batch(job->table, job->strings + begin, end - begin, job->numbers + begin);
}

int main(void) {
  set_thread_count(4, false);
  Job *job = NEW(Job);
  job->table = new_interner(0);
  for (u32 i = 0; i < COUNT; i++)
    job->strings[i] = text_of(random_string("abc", 14));
  parallel_ranges(COUNT, INTERN_BATCH, intern_range, job);

  Map first_numbers = {0};
  for (u32 i = 0; i < COUNT; i++) {
    u32 number = job->numbers[i], *first = map_slot(&first_numbers, job->strings[i]);
    *first = *first ? *first : number;
    CHECK(number && number == *first && number < interned_limit(job->table));
    CHECK(text_is(interned_text(job->table, number), job->strings[i].data));
    CHECK(find_interned(job->table, job->strings[i]) == number);
  }
  CHECK(map_get(&first_numbers, job->strings[0]) == job->numbers[0]);
  CHECK(!find_interned(job->table, text_of("d")) && !map_get(&first_numbers, text_of("d")));
}
