// Slices: dividing one section's relocations among threads.
//
// One section can be most of a link, as is the .text of a kernel's vmlinux.o or the .debug_info
// that LTO makes. A *slice* is a run of such a section's relocations, with the bytes that they may
// change. No relocation depends on one in another slice, or touches another slice's bytes, so each
// slice can be scanned, copied and relocated as if it were a section of its own.
#pragma once

#include "base/parallel.h"
#include "elf/sections/input_sections.h"

typedef struct {
  u32 first, count; // Its relocations.
  u64 begin, end;   // Its bytes, as offsets in the section.
} Slice;

typedef VEC(Slice) Slices;

enum { RELOCS_PER_SLICE = FINEST_GRAIN ? 16 : 8192 };

// How far a relocation in code may reach on either side of its field. Relaxation rewrites the
// neighbouring instructions, and consumes their relocations. The longest such sequence has 22
// bytes.
enum { SLICE_MARGIN = 32 };

// Data is not sliced, because each of its pointers may need the next entry of .rela.dyn or
// .relr.dyn. Nor is code from which bytes may be deleted, where a relocation may refer to any
// other.
static inline bool may_be_sliced(const InputSection *section, const Target *target) {
  return UNLIKELY(section->reloc_count > 2 * RELOCS_PER_SLICE) && section->relocs &&
         (!is_alloc(section) || (section->flags & SHF_EXECINSTR && !target->deletes_code));
}

// The slices cover the whole section, in order. There is only one if the relocations are not
// sorted.
Slices divide_into_slices(const InputSection *section, const Target *target);
