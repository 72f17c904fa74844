// The unwind records that the output keeps: the FDEs of live functions, and one copy of each CIE
// that they use. Like a merged section, each input .eh_frame stays in its place and shrinks.
#pragma once

#include "elf/merge/pieces.h"

typedef struct {
  const FrameList *frames;
  Home *cie_homes; // by CIE; blank if it is unused
  u32 cies_size;   // of those that it keeps, which come first
  u32 size;
  u32 first_fde, fde_count; // among all that are kept
} KeptFrames;

typedef struct {
  KeptFrames *all;
  u32 count;
  u32 fde_count;
} Unwind;

Unwind prune_frames(const Frames *frames, const Sections *sections, const Symbols *symbols,
                    const Liveness *liveness);

// For a section of kind SECTION_FRAMES.
const KeptFrames *kept_frames_of(const Unwind *unwind, SectionId id);

// Records are padded so that a gap between sections, which would end the table, never arises.
enum { FRAME_ALIGN = 4 };

static inline u32 padded_size(const Frame *frame) { return align_up(frame->size, FRAME_ALIGN); }
