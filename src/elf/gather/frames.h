// Unwind tables, cut into their records.
//
// `.eh_frame` tells the unwinder how to step out of each function. It has a frame description entry
// (FDE) for each, and each FDE points back to a common information entry (CIE) with what many
// share. An object has one such section for all its functions, so copying it whole would keep every
// function alive and describe those that were dropped. Instead an FDE follows its function.
#pragma once

#include "elf/gather/symbols.h"

typedef struct Frame {
  u32 offset, size;
  u32 first_reloc, reloc_count;
  SectionId section;  // the .eh_frame that it is in
  SectionId function; // the section that an FDE describes; 0 for a CIE
  u32 cie;            // an FDE's, among the section's CIEs
  u32 list;           // the number of its FrameList
  u32 plain_relocs;   // 1 if the first is the distance to the function, which needs no scanning
  const struct Frame *next; // in `referring`
} Frame;

// The records of one input section.
typedef struct {
  SectionId section;
  VEC(Frame) cies, fdes;
} FrameList;

typedef struct {
  FrameList *lists;
  u32 list_count;
  // By section: those of its FDEs that refer to something more, such as an exception table.
  const Frame **referring;
} Frames;

Frames split_frames(const Sections *sections, const Symbols *symbols, const Target *target);

// A record starts with its length, then 0 or the distance back to its CIE, then an FDE's address.
enum { FRAME_CIE_POINTER = 4, FRAME_ADDRESS = 8 };
