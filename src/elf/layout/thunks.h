// Ties range-extension thunks to the ELF layout. passes/thunks.h explains them and does the work.
// A processor calls these functions from Target.relax, and again when it writes the output.
#pragma once

#include "elf/layout/addresses.h"
#include "passes/thunks.h"

// Puts an empty thunk section after each run of at most `spacing` bytes of code. Call it once,
// before any of the other functions.
void place_thunk_sections(RelaxPass *relax, u64 spacing);

// Any thread may call this.
static inline void request_thunk(RelaxPass *relax, Thunk thunk) {
  add_thunk(relax->layout->relaxation.thunks, thunk);
}

// Makes room for every thunk that has been requested. Returns whether the size of any section has
// changed.
bool size_thunk_sections(RelaxPass *relax, const ThunkSizes *sizes);

// Returns how many thunk sections are not empty.
u32 count_used_thunk_sections(const Layout *layout);

typedef struct {
  u64 start, end;
} AddressRange;

// Returns the range from the first byte of code in the output to the last. It is empty at 0 if
// there is no code.
AddressRange range_of_code(const Layout *layout);

// Returns the range of the thunk section that a section shares for branches of some reach.
AddressRange shared_thunk_range(const Layout *layout, SectionId id, u32 reach_log2);

// Returns the most by which the distance between two pieces of code, thunks and the PLT included,
// can have grown since the first pass.
u64 measure_drift(RelaxPass *relax);

// Returns the thunk section that serves `address`, which is in section `id`.
u32 thunk_section_near(const Layout *layout, SectionId id, u64 address);

// Does the same for a branch that reaches 2 ^ `reach_log2` bytes, and that should share its thunk.
static inline u32 thunk_section_in_reach(const Layout *layout, SectionId id, u64 address,
                                         u32 reach_log2) {
  return shared_thunk_section(&layout->relaxation.thunk_sections, id, address, reach_log2);
}

// Returns whether a thunk exists.
static inline bool find_thunk_address(const Layout *layout, Thunk thunk, u64 *address) {
  return look_up_thunk(&layout->relaxation.thunk_sections, thunk, address);
}

// Sets `thunk->thunk_section` for a branch at `address` in section `id`. Returns whether that thunk
// exists and is less than `reach` away.
bool find_thunk(const Layout *layout, SectionId id, u64 address, u64 reach, Thunk *thunk);

u64 thunk_address(const Layout *layout, Thunk thunk);

// Returns the thunk section that follows an input section, or NULL if no thunk does.
static inline const ThunkSection *thunks_after(const Layout *layout, SectionId id) {
  const ThunkSections *sections = &layout->relaxation.thunk_sections;
  const ThunkSection *next =
      sections->list.count ? &sections->list.items[sections->next[id]] : NULL;
  return next && next->follows.id == id && next->size ? next : NULL;
}

// Calls a processor's function for every thunk, with the thunk's zeroed bytes in the output.
struct Image;
typedef void WriteThunk(const struct Image *image, Thunk thunk, u8 *out);
void write_each_thunk(const struct Image *image, WriteThunk *write);
