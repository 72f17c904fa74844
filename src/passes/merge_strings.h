// String merging: keeping one copy of each string or constant that several sections contain.
//
// Every object has its own copy of the string literals that it uses, and of the name of every type
// in its debug information. Most of those are in many other objects too. The compiler puts them in
// *mergeable* sections, and so allows the linker to split such a section into *fragments* and to
// move each fragment separately. A fragment is a NUL-terminated string, or a constant of a fixed
// size.
//
// Sections that may share fragments form a *pool*. The first section of a pool that has a fragment
// keeps it, and the later ones shrink. So a merged section is still an ordinary input to layout,
// and a string stays near the other strings of its file. With a dot for each NUL:
//
//            Input            Merged      With tail merging
//   a.o      red.weld.        red.weld.   red.weld.
//   b.o      weld.blue.ld.    blue.ld.    blue.
//
// *Tail merging* also drops a string that is the end of another, as "ld" is of "weld". It needs a
// sort (see tail_merge.h), so it is optional.
//
// Code may rely on a fragment being as aligned as it was in its input section. If the copies of a
// fragment differ in alignment, the first of the most aligned copies is kept. A fragment that needs
// alignment is never merged into another's tail.
//
// Relocations still give offsets in the input sections, and may point into the middle of a string.
// Debug information has millions of them, so translating an offset must be quick. Instead of a
// binary search, weld uses a bitmap with a 1 for each byte that starts a fragment. For b.o:
//
//   bytes    w e l d . b l u e . l d .
//   offset   0 1 2 3 4 5 6 7 8 9 ...
//   starts   1 0 0 0 0 1 0 0 0 0 1 0 0
//
// Up to and including offset 7 there are two 1s, so that byte is in the second fragment, "blue".
// The last of those 1s is at offset 5, so the byte is 2 bytes into the fragment. "blue" is now at
// offset 0 of b.o's section, so offset 7 becomes 2. Each 64 bits of the bitmap are stored with the
// number of 1s before them, and so counting takes constant time. (In the literature on succinct
// data structures, this count is the *rank* of a position.)
#pragma once

#include "base/arena.h"
#include "base/intern.h"

// A section to merge. It is not empty, is smaller than 2 GiB, and holds a whole number of entries.
// If it holds strings, its last entry is zero.
typedef struct {
  Bytes bytes;
  u32 section; // The format's number for the section, which the results use.
  u32 pool;
  // A guess, above 0, at how many fragments the section adds to its pool. It affects only speed.
  u32 expected_fragments;
  u16 entry_size; // The size of a constant, or of a character.
  u8 align_log2;  // At most 30.
  bool is_strings;
} MergeInput;

// Where the one copy of a fragment is: the section that keeps it, and the offset after merging.
typedef struct {
  u32 section;
  u32 offset;
} FragmentPlace;

// The part of the bitmap that covers 64 bytes of a section.
typedef struct {
  u64 starts;        // Bit n is set if a fragment starts at byte n.
  u32 earlier;       // The number of fragments that start in earlier blocks.
  u32 earlier_start; // Where the last of those starts.
} RankBlock;

// Equal fragments of a pool have the same *number*, from its interner.
typedef struct {
  u32 number;
  u32 start, size; // In the input section.
} Fragment;

typedef VEC(Fragment) Fragments;

// A section after merging.
typedef struct {
  const u8 *data;
  u32 size, kept_size; // Before and after merging.
  RankBlock *blocks;
  u32 *numbers;                // The number of each of the section's fragments, in input order.
  const FragmentPlace *places; // Indexed by number, and shared by the pool.
  Fragments kept;              // The fragments that this section keeps, in order.
} MergeableSection;

// Returns an array that is parallel to `inputs`, which are in link order.
const MergeableSection *merge_fragments(const MergeInput *inputs, u32 count, u32 pool_count,
                                        bool merges_tails);

// Writes the section's `kept_size` bytes.
void write_fragments(const MergeableSection *mergeable, u8 *out);

typedef struct {
  u32 index; // Among the section's fragments.
  u32 start;
} FragmentStart;

// Finds the fragment that has the byte at an offset inside the section.
static ALWAYS_INLINE FragmentStart fragment_at(const MergeableSection *mergeable, u32 offset) {
  const RankBlock *block = &mergeable->blocks[offset / 64];
  u64 starts = block->starts << (63 - offset % 64); // The byte's own bit is now the highest.
  u32 index = block->earlier + count_bits(starts) - 1;
  if (LIKELY(starts >> 63))
    return (FragmentStart){index, offset};
  return (FragmentStart){index, starts ? offset - __builtin_clzll(starts) : block->earlier_start};
}

// A FragmentPlace for any byte. The offset is wider, because it may lie far outside the section.
typedef struct {
  u32 section;
  u64 offset;
} MergedPlace;

// Translates an offset in an input section. An offset outside the section counts from the nearest
// fragment, so that a pointer just past the end of the last string still follows that string.
static ALWAYS_INLINE MergedPlace merged_place(const MergeableSection *mergeable, i64 offset) {
  u64 inside = LIKELY((u64)offset < mergeable->size) ? (u64)offset
               : offset < 0                          ? 0
                                                     : mergeable->size - 1;
  FragmentStart fragment = fragment_at(mergeable, inside);
  FragmentPlace place = mergeable->places[mergeable->numbers[fragment.index]];
  return (MergedPlace){place.section, place.offset + ((u64)offset - fragment.start)};
}

// `section_addresses` is indexed by the format's section numbers.
static ALWAYS_INLINE u64 merged_address(const MergeableSection *mergeable,
                                        const u64 *section_addresses, i64 offset) {
  MergedPlace place = merged_place(mergeable, offset);
  return section_addresses[place.section] + place.offset;
}

// A faster merged_address for many offsets, all inside the section. It replaces each by its
// address.
enum { MERGED_ADDRESS_BATCH = 256 };
void find_merged_addresses(const MergeableSection *mergeable, const u64 *section_addresses,
                           u64 *offsets, u32 count);

// Reading the section's tables in order is quicker than missing the cache all over them.
void load_into_cache(const MergeableSection *mergeable);
