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

// Makes room for every thunk that has been requested, and for its symbols. Returns whether the
// size of any section has changed.
bool size_thunk_sections(RelaxPass *relax, u32 thunk_size, NameThunk *name_thunk);

// Returns the thunk section that serves `address`, which is in section `id`.
u32 thunk_section_near(const Layout *layout, SectionId id, u64 address);

// Sets `thunk->thunk_section` for a branch at `address` in section `id`. Returns whether that thunk
// exists and is less than `reach` away.
bool find_thunk(const Layout *layout, SectionId id, u64 address, u64 reach, Thunk *thunk);

u64 thunk_address(const Layout *layout, Thunk thunk);
u64 thunk_file_offset(const Layout *layout, Thunk thunk);

// Returns false if no thunk has this number, which is below interned_limit(relaxation->thunks).
static inline bool thunk_numbered(const Relaxation *relaxation, u32 number, Thunk *thunk) {
  return get_thunk(relaxation->thunks, number, thunk);
}
