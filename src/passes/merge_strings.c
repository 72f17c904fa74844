// String merging, which merge_strings.h explains. There are two parallel passes over the sections.
// The first splits them and interns the fragments, and the interner notes which copy of each is to
// be kept. The second assigns offsets to those copies. Tail merging comes in between.
//
// One section may hold most of a link's strings, so the first pass divides a large section into
// *parts*. A part is a range of the bitmap, and has the fragments that start in that range.
#include "passes/merge_strings.h"

#include "base/diagnostics.h"
#include "base/parallel.h"
#include "passes/tail_merge.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { BLOCKS_PER_PART = FINEST_GRAIN ? 2 : 2048 };

// The arrays are indexed by a fragment's number.
typedef struct {
  u64 expected_fragments;
  Interner *interner;
  FragmentPlace *places;
  // The fragment whose tail this one is merged into, or 0. It is NULL without tail merging.
  u32 *containers;
} Pool;

typedef struct {
  u32 first_block, end_block;
  // What the first block's RankBlock will have. At first they are the part's own count of
  // fragments, and the start of its last.
  u32 earlier, earlier_start;
  Fragments candidates; // The copies that had the highest priority so far when they were seen.
} Part;

// The work on one section.
typedef struct {
  const MergeInput *input;
  u32 first_part; // Parts are numbered in link order, through all the sections.
  Pool *pool;
  MergeableSection *mergeable;
  Part *parts;
  u32 part_count;
} SectionMerger;

// Splitting sections into fragments

// Returns a bit for each zero among at most 64 bytes.
static ALWAYS_INLINE u64 find_zeros(const u8 *data, u64 size) {
  u64 zeros = 0, done = 0;
#ifdef __SSE2__
#pragma GCC unroll 4
  for (; done + 16 <= size; done += 16) {
    __m128i bytes = _mm_loadu_si128((const __m128i *)(data + done));
    zeros |= (u64)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_setzero_si128())) << done;
  }
#endif
  for (; done < size; done++)
    zeros |= (u64)(data[done] == 0) << done;
  return zeros;
}

// A string starts at offset 0, and after every NUL but the last.
static ALWAYS_INLINE u64 find_string_starts(Bytes bytes, u64 at) {
  enum { PREFETCH_DISTANCE = 2048 }; // The processor's own prefetcher stops at the end of a page.
  prefetch(bytes.data + min(at + PREFETCH_DISTANCE, bytes.size));
  u64 zeros = LIKELY(at + 64 < bytes.size) ? find_zeros(bytes.data + at, 64)
                                           : find_zeros(bytes.data + at, bytes.size - at - 1);
  return zeros << 1 | (!at || !bytes.data[at - 1]);
}

// This slower loop handles constants, and strings of wide characters.
static u64 find_entry_starts(const MergeInput *input, u64 block_start) {
  u64 starts = 0, size = input->entry_size, end = min(block_start + 64, input->bytes.size);
  for (u64 at = divide_up(block_start, size) * size; at < end; at += size) {
    bool is_start = true;
    for (u32 i = 1; input->is_strings && at && i <= size; i++)
      is_start &= input->bytes.data[at - i] == 0;
    starts |= (u64)is_start << at % 64;
  }
  return starts;
}

// Returns the start of the block's last fragment, or `otherwise` if none starts in it.
static ALWAYS_INLINE u32 last_start_in(u64 starts, u32 block, u32 otherwise) {
  u32 last = block * 64 + 63 - __builtin_clzll(starts | 1);
  return starts ? last : otherwise;
}

// For now, each block's `earlier` holds its own count.
static void mark_starts(void *context, u32 number) {
  const SectionMerger *merger = context;
  const MergeInput input = *merger->input;
  Part *part = &merger->parts[number];
  RankBlock *blocks = merger->mergeable->blocks;
  u32 count = 0, last_start = 0;
  for (u32 i = part->first_block; i < part->end_block; i++) {
    u64 starts = input.is_strings && input.entry_size == 1
                     ? find_string_starts(input.bytes, (u64)i * 64)
                     : find_entry_starts(&input, (u64)i * 64);
    blocks[i] = (RankBlock){.starts = starts, .earlier = count_bits(starts)};
    count += blocks[i].earlier;
    last_start = last_start_in(starts, i, last_start);
  }
  part->earlier = count;
  part->earlier_start = last_start;
}

// Returns the first start of a fragment from `offset` on, or else the section's size.
static u32 next_start(const MergeableSection *mergeable, u32 offset) {
  for (u64 at = offset; at < mergeable->size; at = at / 64 * 64 + 64) {
    u64 later = mergeable->blocks[at / 64].starts >> at % 64;
    if (later)
      return at + __builtin_ctzll(later);
  }
  return mergeable->size;
}

// Goes through the fragments of a part, a chunk at a time, and completes the RankBlocks on the way.
// Those of the current chunk have the indexes from `first` on. Fragment `first + i` is from
// `starts[i]` to `starts[i + 1]`.
typedef struct {
  const MergeableSection *mergeable;
  u32 next_block, end_block;
  u32 first, count;
  u32 last_start; // Before `next_block`.
  u32 listed;     // How many of `starts` are filled in, which is usually more than the chunk needs.
  u32 starts[INTERN_CHUNK + 2 * 64];
} FragmentReader;

static FragmentReader start_reading(const MergeableSection *mergeable, const Part *part) {
  return (FragmentReader){mergeable, part->first_block, part->end_block, .first = part->earlier,
                          .last_start = part->earlier_start};
}

// Few blocks have more than four starts. Storing that many every time, and overwriting those that
// are not real, costs less than a branch that the processor cannot predict.
static ALWAYS_INLINE void list_starts(u64 bits, u32 base, u32 *out) {
  do {
#pragma GCC unroll 4
    for (u32 i = 0; i < 4; i++) {
      *out++ = base + __builtin_ctzll(bits | (u64)1 << 63);
      bits &= bits - 1;
    }
  } while (bits);
}

static bool next_chunk(FragmentReader *reader) {
  u32 *starts = reader->starts, listed = reader->listed - reader->count, block = reader->next_block;
  memmove(starts, starts + reader->count, listed * sizeof *starts);
  u32 first = reader->first + reader->count, earlier_start = reader->last_start;
  for (; listed <= INTERN_CHUNK && block < reader->end_block; block++) {
    RankBlock *ranked = &reader->mergeable->blocks[block], own = *ranked;
    list_starts(own.starts, block * 64, starts + listed);
    ranked->earlier = first + listed;
    ranked->earlier_start = earlier_start;
    listed += own.earlier;
    earlier_start = listed ? starts[listed - 1] : earlier_start;
  }
  reader->last_start = earlier_start;
  if (listed && listed <= INTERN_CHUNK)
    starts[listed] = next_start(reader->mergeable, block * 64);
  reader->first = first;
  reader->count = min(listed, INTERN_CHUNK);
  reader->listed = listed;
  reader->next_block = block;
  return listed;
}

// Returns the alignment that a fragment has in its input.
static ALWAYS_INLINE u32 align_log2_at(const MergeInput *input, u32 start) {
  return __builtin_ctzll(start | (u64)1 << input->align_log2);
}

// The copy with the highest priority is kept: the most aligned, and then the one in the first part.
// A part's later copies do not raise the priority, and so never become candidates. No priority is
// 0.
enum { PART_BITS = 27, LAST_PART = (1 << PART_BITS) - 1 };

static ALWAYS_INLINE u32 priority_of(const SectionMerger *merger, u32 part, u32 start) {
  return (align_log2_at(merger->input, start) + 1) << PART_BITS |
         (LAST_PART - merger->first_part - part);
}

static bool needs_alignment(u32 priority) { return priority >> PART_BITS > 1; }

static void intern_part(void *context, u32 number) {
  const SectionMerger merger = *(SectionMerger *)context;
  const char *data = (const char *)merger.input->bytes.data;
  Part *part = &merger.parts[number];
  for (FragmentReader at = start_reading(merger.mergeable, part); next_chunk(&at);) {
    Text texts[INTERN_CHUNK];
    u32 priorities[INTERN_CHUNK], leaders[INTERN_CHUNK];
    for (u32 i = 0; i < at.count; i++) {
      texts[i] = (Text){data + at.starts[i], at.starts[i + 1] - at.starts[i]};
      priorities[i] = priority_of(&merger, number, at.starts[i]);
    }
    // The interner reads the texts out of order, and a large section has left the cache by now.
    read_ahead(data + at.starts[0], at.starts[at.count] - at.starts[0]);
    u32 *numbers = merger.mergeable->numbers + at.first;
    u32 count = intern_with_priorities(merger.pool->interner, texts, at.count, numbers, priorities,
                                       leaders);
    for (const u32 *i = leaders; i < leaders + count; i++)
      PUSH(&part->candidates, (Fragment){numbers[*i], at.starts[*i], texts[*i].size});
  }
}

// Returns the number of fragments in the section.
static u32 sum_parts(Part *parts, u32 part_count) {
  u32 count = 0, last_start = 0;
  for (Part *part = parts; part < parts + part_count; part++) {
    Part own = *part;
    part->earlier = count;
    part->earlier_start = last_start;
    count += own.earlier;
    last_start = max(last_start, own.earlier_start);
  }
  return count;
}

static void split_and_intern(void *mergers, u32 index) {
  SectionMerger *merger = (SectionMerger *)mergers + index;
  MergeableSection *mergeable = merger->mergeable;
  u32 size = merger->input->bytes.size, block_count = divide_up(size, 64);
  *mergeable = (MergeableSection){.data = merger->input->bytes.data,
                                  .size = size,
                                  .blocks = NEW_SHARED_ARRAY(RankBlock, block_count)};
  merger->parts = NEW_ARRAY(Part, merger->part_count);
  for (u32 i = 0; i < merger->part_count; i++)
    merger->parts[i] = (Part){.first_block = i * BLOCKS_PER_PART,
                              .end_block = min((u64)(i + 1) * BLOCKS_PER_PART, block_count)};
  parallel_for(merger->part_count, mark_starts, merger);
  mergeable->numbers = NEW_SHARED_ARRAY(u32, sum_parts(merger->parts, merger->part_count));
  parallel_for(merger->part_count, intern_part, merger);
}

// Tail merging

static bool is_used(const void *interner, u32 number) {
  return interned_priority(interner, number);
}

static void find_tails(void *pools, u32 index) {
  Pool *pool = ((Pool **)pools)[index];
  IdList numbers = parallel_filter(interned_limit(pool->interner), is_used, pool->interner);
  pool->containers = find_containers(pool->interner, numbers);
  EACH(number, numbers)
    if (needs_alignment(interned_priority(pool->interner, *number)))
      pool->containers[*number] = 0;
}

static void place_tails(void *context, u32 begin, u32 end) {
  const Pool *pool = context;
  for (u32 number = begin; number < end; number++) {
    u32 container = pool->containers[number];
    if (!container)
      continue;
    pool->places[number] = pool->places[container];
    pool->places[number].offset +=
        interned_text(pool->interner, container).size - interned_text(pool->interner, number).size;
  }
}

// Assigning offsets

// Leaves only the candidates that no later copy has displaced, and that are not tails.
static void choose_kept_fragments(void *context, u32 part) {
  const SectionMerger *merger = context;
  const Pool *pool = merger->pool;
  Fragments *candidates = &merger->parts[part].candidates;
  u32 count = 0;
  EACH(fragment, *candidates) {
    candidates->items[count] = *fragment;
    count += interned_priority(pool->interner, fragment->number) ==
                 priority_of(merger, part, fragment->start) &&
             !(UNLIKELY(pool->containers) && pool->containers[fragment->number]);
  }
  candidates->count = count;
}

// A section with one part, which is the usual kind, keeps its fragments in that part's array.
static Fragments join_parts(const SectionMerger *merger) {
  if (merger->part_count == 1)
    return merger->parts->candidates;
  Fragments all = {0};
  for (u32 i = 0; i < merger->part_count; i++)
    all.capacity += merger->parts[i].candidates.count;
  all.items = NEW_ARRAY(Fragment, all.capacity);
  for (u32 i = 0; i < merger->part_count; i++)
    EACH(fragment, merger->parts[i].candidates)
      all.items[all.count++] = *fragment;
  return all;
}

static void place_kept_fragments(void *mergers, u32 index) {
  SectionMerger *merger = (SectionMerger *)mergers + index;
  const Pool *pool = merger->pool;
  parallel_for(merger->part_count, choose_kept_fragments, merger);
  Fragments kept = join_parts(merger);
  const MergeInput input = *merger->input;
  u32 offset = 0;
  EACH(fragment, kept) {
    offset = align_up(offset, (u64)1 << align_log2_at(&input, fragment->start));
    pool->places[fragment->number] = (FragmentPlace){input.section, offset};
    offset += fragment->size;
  }
  merger->mergeable->kept = kept;
  merger->mergeable->kept_size = offset;
  merger->mergeable->places = pool->places;
}

// The passes in order

typedef VEC(Pool *) PoolList;

// Gives an interner to each pool that has any input, and returns those pools.
static PoolList start_pools(Pool *pools, u32 pool_count, const MergeInput *inputs, u32 count) {
  for (u32 i = 0; i < count; i++)
    pools[inputs[i].pool].expected_fragments += inputs[i].expected_fragments;
  PoolList used = {0};
  for (Pool *pool = pools; pool < pools + pool_count; pool++)
    if (pool->expected_fragments) {
      pool->interner = new_interner(pool->expected_fragments);
      PUSH(&used, pool);
    }
  return used;
}

const MergeableSection *merge_fragments(const MergeInput *inputs, u32 count, u32 pool_count,
                                        bool merges_tails) {
  Pool *all_pools = NEW_ARRAY(Pool, pool_count);
  PoolList pools = start_pools(all_pools, pool_count, inputs, count);
  MergeableSection *sections = NEW_ARRAY(MergeableSection, count);
  SectionMerger *mergers = NEW_ARRAY(SectionMerger, count);
  for (u32 i = 0, first_part = 0; i < count; first_part += mergers[i++].part_count) {
    mergers[i] =
        (SectionMerger){&inputs[i], first_part, &all_pools[inputs[i].pool], &sections[i],
                        .part_count = divide_up(inputs[i].bytes.size, 64 * BLOCKS_PER_PART)};
    if (first_part + mergers[i].part_count > LAST_PART)
      fatal("a link may have at most %d mergeable sections", LAST_PART);
  }
  parallel_for(count, split_and_intern, mergers);
  EACH(pool, pools)
    (*pool)->places = NEW_SHARED_ARRAY(FragmentPlace, interned_limit((*pool)->interner));
  if (merges_tails)
    parallel_for(pools.count, find_tails, pools.items);
  parallel_for(count, place_kept_fragments, mergers);
  if (merges_tails)
    EACH(pool, pools)
      parallel_ranges(interned_limit((*pool)->interner), FINE_GRAIN, place_tails, *pool);
  return sections;
}

// Using the result

typedef struct {
  const MergeableSection *mergeable;
  u8 *out;
} FragmentWriter;

// Each fragment is written with the padding before it.
static void write_range(void *context, u32 begin, u32 end) {
  const FragmentWriter *writer = context;
  const FragmentPlace *places = writer->mergeable->places;
  const Fragment *kept = writer->mergeable->kept.items;
  u32 done = begin ? places[kept[begin - 1].number].offset + kept[begin - 1].size : 0;
  for (const Fragment *fragment = kept + begin; fragment < kept + end; fragment++) {
    u32 offset = places[fragment->number].offset;
    if (offset != done)
      memset(writer->out + done, 0, offset - done);
    memcpy(writer->out + offset, writer->mergeable->data + fragment->start, fragment->size);
    done = offset + fragment->size;
  }
}

void write_fragments(const MergeableSection *mergeable, u8 *out) {
  parallel_ranges(mergeable->kept.count, 2 * FINE_GRAIN, write_range,
                  &(FragmentWriter){mergeable, out});
}

void load_into_cache(const MergeableSection *mergeable) {
  read_ahead(mergeable->blocks, divide_up(mergeable->size, 64) * sizeof(RankBlock));
  read_ahead(mergeable->numbers, fragment_at(mergeable, mergeable->size - 1).index * sizeof(u32));
}

// A lookup is three loads, each of which needs the one before and may miss the cache. Taking all
// the offsets through each load in turn lets the misses overlap.
void find_merged_addresses(const MergeableSection *mergeable, const u64 *section_addresses,
                           u64 *offsets, u32 count) {
  u32 fragments[MERGED_ADDRESS_BATCH];
  for (u32 i = 0; i < count; i++)
    prefetch(&mergeable->blocks[offsets[i] / 64]);
  for (u32 i = 0; i < count; i++) {
    FragmentStart found = fragment_at(mergeable, offsets[i]);
    prefetch(&mergeable->numbers[found.index]);
    fragments[i] = found.index;
    offsets[i] -= found.start;
  }
  for (u32 i = 0; i < count; i++) {
    fragments[i] = mergeable->numbers[fragments[i]];
    prefetch(&mergeable->places[fragments[i]]);
  }
  for (u32 i = 0; i < count; i++) {
    FragmentPlace place = mergeable->places[fragments[i]];
    offsets[i] += section_addresses[place.section] + place.offset;
  }
}
