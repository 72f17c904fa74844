// What each operand of a record in an LLVM module means. globals.h outlines a module's blocks.
//
// Records refer to each other by ID. IDs are implicit: each space, such as that of types, numbers
// its records from 0. Nothing in the bitstream tells an ID from any other number, so a reader must
// know the layout of each kind of record. A layout is a string with a letter for each operand:
//
//   n   a number                       -   something that an importer never sees
//   t   a type                         N   a name: its offset and size in the string table
//   c   a value                        o   a value plus one, or 0 for none
//   M   metadata                       m   metadata plus one, or 0 for none
//   i   a variable's initialiser, of which only the presence counts
//   y   m if bit 1 of the first operand is set, and otherwise n
//   z   the same for bit 2
//
// These also are IDs plus one, or 0 for none:
//
//   a   a list of attributes           g   a group of attributes
//   k   a comdat                       e   a section's name         G   a garbage collector's name
//
// An instruction gives a value by its distance back from the ID that the next value will have:
//
//   v   a value                        w   a value, and then its type if it is defined later
//   s   a value of a phi, whose distance has a sign. As the last operand, it is the phi's flags.
//
// These cover any number of operands:
//
//   F   a call's fast-math flags, if it has any
//   f   a call's function type, callee and arguments
//   l   a count, and that many numbers
//   r   a width in bits, and a range of integers of that width
//   A   one attribute
//   *   what follows repeats until the record ends
//
// So a switch is "tvn*cn": a type, the condition, the default block, and a value and a block for
// each case. A record may be shorter than its layout, since each version of LLVM adds operands only
// at the end. The layouts are those of llvm/lib/Bitcode/Writer/BitcodeWriter.cpp.
#pragma once

#include "lto/llvm/globals.h"

// The versions of LLVM that the layouts describe.
enum { OLDEST_LAYOUT_VERSION = 14, NEWEST_LAYOUT_VERSION = 23 };

// The spaces of IDs. ATTACHMENTS is weld's own, and has the metadata of each global.
typedef enum {
  TYPES,
  VALUES,
  METADATA,
  ATTRIBUTE_LISTS,
  ATTRIBUTE_GROUPS,
  COMDATS,
  SECTION_NAMES,
  GC_NAMES,
  ATTACHMENTS,
  ID_SPACE_COUNT,
} IdSpace;

typedef enum {
  UNKNOWN_RECORD,
  IGNORED_RECORD,  // It only helps a reader to find its way, or has an effect on other records.
  CONTEXT_RECORD,  // It concerns the whole module, as the target triple does.
  DEFINING_RECORD, // It takes the next ID in its space.
  BODY_RECORD,     // It is part of a function's body, and has no value.
  RESULT_RECORD,   // It is an instruction that has a value.
} RecordRole;

typedef struct {
  RecordRole role;
  const char *operands;
  IdSpace space; // Only for a DEFINING_RECORD.
} RecordLayout;

RecordLayout layout_of(const BitRecord *record);
