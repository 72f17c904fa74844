// Range-extension thunks, which Arm calls veneers and Apple's linker calls branch islands.
//
// A branch instruction has only so many bits for its displacement. AArch64's `bl` reaches 128 MiB
// either way, and the compiler uses it for every call without knowing where the callee will be. If
// the callee turns out to be too far away, the linker points the branch at a *thunk*: a few
// instructions of its own making, which are near the branch and can jump much farther.
//
//   bl far    becomes    bl thunk    ...    thunk: adrp x16, far
//                                                  add  x16, x16, :lo12:far
//                                                  br   x16
//
// The thunk leaves the link register alone, so `far` returns straight to its caller. The ABI sets
// x16 and x17 aside for this (AAPCS64, "Use of IP0 and IP1 by the linker").
//
// Thunks cannot go inside an input section, so they are gathered in *thunk sections* between input
// sections. The code is divided into runs no longer than a *spacing*, and each run is followed by a
// thunk section, which starts out empty. The spacing is less than the reach, and the difference is
// the room that a thunk section has to grow. With a spacing of 96 MiB:
//
//   MiB  0            60     90             160       200
//        |    a.o     | b.o  |T0|    c.o    |T1|  d.o  |T2|
//
//   a branch at   to     distance   goes to
//   10            190    180        a thunk in T0, which is 80 ahead
//   50            190    140        the same thunk, which is 40 ahead
//   170           5      165        a thunk in T1, which is 10 behind; T2 would be 30 ahead
//   100           190    90         its target, directly
//
// Adding thunks moves the code after them, which can put another branch out of range. A branch at
// 20 MiB just reaches a target 4 bytes short of 148 MiB, until T0 grows by 12 bytes between them.
// So the layout iterates:
//
//   plan_thunk_sections, once
//   repeat:
//     for each branch that is out of range, add_thunk in its nearest_thunk_section
//     if pack_thunks has changed no size, stop
//     assign addresses again
//   when relocating a branch that is out of range, locate_thunk
//
// The loop ends because nothing is ever undone. A thunk stays even if a later layout has no use for
// it, and thunks never get smaller. So every pass but the last adds a thunk or enlarges them all,
// and there are only so many pairs of a thunk section and a target. Removing thunks would save a
// few bytes, but the layout could then alternate between two states for ever.
//
// 32-bit Arm has branches that reach from 1 MiB to 32 MiB. Its spacing suits the shortest, and a
// longer branch uses its shared_thunk_section, so that the many runs within its reach need only one
// thunk for each target.
//
// A branch deep inside one input section that is larger than the reach may have no thunk section
// in range. It gets no thunk, and the format reports its relocation as out of range.
//
// This file knows no instruction set and no object format. The caller finds the branches and writes
// the thunks: for ELF, see elf/layout/thunks.h, elf/arch/aarch64/thunks.c and
// elf/arch/arm/veneers.c.
#pragma once

#include "base/arena.h"
#include "base/intern.h"

// An input section that holds code.
typedef struct {
  u32 id;     // The caller's number for the section.
  u32 output; // The caller's number for its output section.
  u64 size;
  u8 align_log2;
} CodeSection;

// A request for a thunk. Equal requests share one thunk. Only the caller gives a meaning to `kind`,
// `subject` and `offset`, so it can also ask for other small pieces of code, as for an erratum.
typedef struct Thunk {
  u32 thunk_section, kind;
  u32 subject; // A symbol or a section.
  u32 unused;  // Always 0. Requests are compared as bytes, so the struct must have no padding.
  u64 offset;  // An offset from the subject.
} Thunk;

// Each size is a multiple of 4.
enum { MOST_THUNK_KINDS = 32 };
typedef struct {
  u8 of_kind[MOST_THUNK_KINDS];
  // If this is not 0, a thunk section between two runs grows by whole pages of this size, and its
  // thunks share no page with the next run.
  u32 page_size;
} ThunkSizes;

enum { REACH_LOG2_LIMIT = 32 };

// A branch may count its offset from a little after its own address.
enum { LARGEST_PC_BIAS = 16 };

// A thunk section is not a section to the rest of the linker. It is extra room at the end of the
// input section that it follows.
typedef struct {
  CodeSection follows;
  u32 position;  // The index of `follows` in the array that plan_thunk_sections was given.
  u64 size;      // The size of its thunks.
  u64 full_size; // The room that the layout must give to `follows`, padding and thunks included.
  VEC(Thunk) thunks; // In the order of their addresses.
  // By the log2 of a reach: the thunk section that this run's branches share with their neighbours.
  u32 shared[REACH_LOG2_LIMIT];
} ThunkSection;

typedef struct {
  VEC(ThunkSection) list;
  u32 *next;            // By section id: the index in `list` of the next thunk section.
  const u64 *addresses; // By section id. The caller updates this array with each new layout.

  // pack_thunks sets these.
  const Interner *thunks;
  u64 *offsets; // By a thunk's number in `thunks`: its offset in its thunk section.
} ThunkSections;

typedef struct {
  const CodeSection *code; // In the order of the output.
  u32 count;
  const u64 *addresses; // By section id.
  u32 id_limit;
  u64 spacing;
  // Whether one section runs on into the next, so that nothing may come between. It may be NULL.
  bool (*runs_into_next)(const void *context, u32 id, u32 next);
  const void *context;
} ThunkPlanning;

// Chooses where the thunk sections go. The last code of every output section is followed by one.
ThunkSections plan_thunk_sections(const ThunkPlanning *planning);

// Returns the nearer of the thunk sections before and after `address`, which is in section `id`.
u32 nearest_thunk_section(const ThunkSections *sections, u32 id, u64 address);

// Returns a thunk section for a branch at `address` that reaches 2 ^ `reach_log2` bytes: the one
// that its run shares, or the nearest if thunks have pushed that out of reach.
u32 shared_thunk_section(const ThunkSections *sections, u32 id, u64 address, u32 reach_log2);

// Adds a request to a set of them, which new_interner has made. Any thread may call this.
void add_thunk(Interner *thunks, Thunk thunk);

// Gives every thunk its offset, and every thunk section its size. The result does not depend on the
// order of the requests. No size may be less than in an earlier call.
// Returns whether any `full_size` has changed.
bool pack_thunks(ThunkSections *sections, const Interner *thunks, const ThunkSizes *sizes);

// Sets `thunk->thunk_section` for a branch at `address` in section `id`. Returns whether that thunk
// exists and is less than `reach` away.
bool locate_thunk(const ThunkSections *sections, u32 id, u64 address, u64 reach, Thunk *thunk);

// Returns whether a thunk exists.
bool look_up_thunk(const ThunkSections *sections, Thunk thunk, u64 *address);

// The thunk must have been packed.
u64 address_of_thunk(const ThunkSections *sections, Thunk thunk);

// For visiting every thunk. Returns false if no thunk has this number, which is below
// interned_limit(thunks).
static inline bool get_thunk(const Interner *thunks, u32 number, Thunk *thunk) {
  Text text = interned_text(thunks, number);
  return text.size && memcpy(thunk, text.data, sizeof *thunk);
}
