// On random sections, the core of string merging puts every byte where a naive algorithm does,
// which compares every pair of fragments. No object file is involved.
#include "check.h"

#include "base/map.h"
#include "base/parallel.h"
#include "passes/merge_strings.h"

enum { MOST_INPUTS = 6, POOL_COUNT = 3, FIRST_SECTION = 10 };

typedef struct {
  const MergeInput *input;
  u32 start, size, align;
} Copy;

typedef VEC(Copy) Copies;

// Appends a string or a constant. Few letters make for many repeats, and a long string spans
// several blocks of the offset map.
static void append_random_fragment(Buffer *bytes, const MergeInput *input) {
  u32 length = !input->is_strings ? 1 : random_below(random_below(10) ? 4 : 150);
  for (u32 i = 0; i < length; i++) {
    u32 entry = (1 + random_below(2)) << 8 * random_below(input->entry_size);
    append(bytes, &entry, input->entry_size);
  }
  if (input->is_strings)
    append(bytes, &(u32){0}, input->entry_size);
}

static void make_random_input(MergeInput *input, u32 section, Copies *fragments) {
  *input = (MergeInput){.section = section,
                        .pool = random_below(POOL_COUNT),
                        .expected_fragments = 1,
                        .entry_size = random_below(3) ? 1 : 2 << random_below(2),
                        .align_log2 = random_below(2) ? 0 : random_below(4),
                        .is_strings = random_below(4)};
  Buffer bytes = {0};
  for (u32 left = 1 + random_below(random_below(20) ? 20 : 300); left; left--) {
    Copy fragment = {.input = input, .start = bytes.count, .align = 1 << input->align_log2};
    append_random_fragment(&bytes, input);
    fragment.size = bytes.count - fragment.start;
    while (fragment.start % fragment.align)
      fragment.align /= 2;
    PUSH(fragments, fragment);
  }
  input->bytes = bytes_in(bytes);
}

static const u8 *data_of(const Copy *fragment) {
  return fragment->input->bytes.data + fragment->start;
}

static bool is_tail_of(const Copy *tail, const Copy *whole) {
  return tail->input->pool == whole->input->pool && tail->size <= whole->size &&
         memcmp(data_of(tail), data_of(whole) + whole->size - tail->size, tail->size) == 0;
}

static const Copy *best_copy(Copies all, const Copy *fragment) {
  const Copy *best = NULL;
  EACH(other, all)
    if (other->size == fragment->size && is_tail_of(fragment, other) &&
        (!best || other->align > best->align))
      best = other;
  return best;
}

static bool is_merged_as_tail(Copies all, const Copy *fragment) {
  EACH(other, all)
    if (fragment->align == 1 && other->size > fragment->size && is_tail_of(fragment, other))
      return true;
  return false;
}

// Checks the place of each fragment that should be kept, and that nothing else is kept.
static void check_layout(const MergeableSection *merged, u32 count, Copies all, bool merges_tails) {
  u32 sizes[MOST_INPUTS] = {0};
  EACH(fragment, all) {
    if (best_copy(all, fragment) != fragment || (merges_tails && is_merged_as_tail(all, fragment)))
      continue;
    u32 index = fragment->input->section - FIRST_SECTION;
    u32 offset = align_up(sizes[index], fragment->align);
    MergedPlace place = merged_place(&merged[index], fragment->start);
    CHECK(place.section == fragment->input->section && place.offset == offset);
    sizes[index] = offset + fragment->size;
  }
  for (u32 i = 0; i < count; i++)
    CHECK(merged[i].kept_size == sizes[i]);
}

// Checks that every offset of the fragment leads into one whole, aligned copy in the same pool.
static void check_offsets(const MergeInput *inputs, const MergeableSection *merged,
                          const Copy *fragment) {
  const MergeableSection *mergeable = &merged[fragment->input - inputs];
  MergedPlace place = merged_place(mergeable, fragment->start);
  u32 index = place.section - FIRST_SECTION;
  CHECK(inputs[index].pool == fragment->input->pool);
  CHECK(place.offset % fragment->align == 0 && fragment->align <= 1U << inputs[index].align_log2);
  CHECK(fits(place.offset, fragment->size, merged[index].kept_size));
  u8 *out = allocate(merged[index].kept_size);
  write_fragments(&merged[index], out);
  CHECK(memcmp(out + place.offset, data_of(fragment), fragment->size) == 0);

  // Offsets outside the section follow its first or its last fragment.
  i64 begin = fragment->start == 0 ? -2 : 0;
  i64 end = fragment->size + (fragment->start + fragment->size == mergeable->size ? 2 : 0);
  for (i64 i = begin; i < end; i++) {
    MergedPlace byte = merged_place(mergeable, fragment->start + i);
    CHECK(byte.section == place.section && byte.offset == place.offset + i);
  }
}

static void check_random_sections(bool merges_tails) {
  MergeInput inputs[MOST_INPUTS] = {0};
  Copies all = {0};
  u32 count = random_below(MOST_INPUTS + 1);
  for (u32 i = 0; i < count; i++)
    make_random_input(&inputs[i], FIRST_SECTION + i, &all);
  const MergeableSection *merged = merge_fragments(inputs, count, POOL_COUNT, merges_tails);
  check_layout(merged, count, all, merges_tails);
  EACH(fragment, all)
    check_offsets(inputs, merged, fragment);
}

// A section that is divided among threads, with one string that is longer than a thread's part.
static void check_large_section(bool merges_tails) {
  Buffer bytes = {0};
  Map seen = {0};
  u32 distinct_size = 0;
  for (u32 i = 0; i < 60000; i++) {
    const char *string =
        i == 30000 ? memset(allocate(700001), 'x', 700000) : random_string("ab", 24);
    append(&bytes, string, strlen(string) + 1);
    distinct_size += map_add(&seen, text_of(string)) ? strlen(string) + 1 : 0;
  }
  MergeInput input = {bytes_in(bytes), .expected_fragments = 1, .entry_size = 1,
                      .is_strings = true};
  const MergeableSection *merged = merge_fragments(&input, 1, 1, merges_tails);
  CHECK(merges_tails ? merged->kept_size < distinct_size : merged->kept_size == distinct_size);
  u8 *out = allocate(merged->kept_size);
  write_fragments(merged, out);
  for (u32 i = 0; i < bytes.count; i++) {
    u64 address = i;
    find_merged_addresses(merged, &(u64){100}, &address, 1);
    CHECK(address == merged_address(merged, &(u64){100}, i) &&
          out[address - 100] == bytes.items[i]);
  }
}

int main(void) {
  set_thread_count(3, false);
  check_large_section(false);
  check_large_section(true);
  for (u32 i = 0; i < 400; i++)
    check_random_sections(i % 2);
}
