// The code that weld adds to an Arm program: veneers, and the patches for a Cortex-A8 erratum.
// veneer_code.c has the instructions, and veneers.c decides where each is needed.
#pragma once

#include "elf/arch/arm/arm.h"

// The values of Thunk.kind. Each is entered in the state that its name starts with.
typedef enum {
  // These jump to the symbol Thunk.subject plus Thunk.offset, which has the Thumb bit. The second
  // of each pair is position-independent.
  ARM_LOAD_PC,
  ARM_ADD_TO_PC,
  ARM_LOAD_AND_BX,
  ARM_ADD_AND_BX,
  ARM_MOVW,
  ARM_MOVW_PIC,
  // The same six, for Thumb code on a core that can get no farther without going to Arm state.
  THUMB_TO_ARM_VENEER,
  THUMB2_LOAD_PC = 2 * THUMB_TO_ARM_VENEER,
  THUMB_MOVW,
  THUMB_MOVW_PIC,
  THUMB1_LOAD,
  THUMB1_LOAD_PIC,
  THUMB1_BYTES,
  THUMB1_BYTES_PIC,

  ARM_TLSDESC_CALL, // See tls.c.
  THUMB_TLSDESC_CALL,
  ARM_V4BX, // Thunk.offset is a register's number.

  // See cortex_a8.c. These take the place of the branch at Thunk.offset in section Thunk.subject.
  ARM_PATCH,
  THUMB_PATCH,
  THUMB_CONDITIONAL_PATCH,

  VENEER_KIND_COUNT,
} VeneerKind;

static inline bool is_jump_veneer(VeneerKind kind) { return kind < ARM_TLSDESC_CALL; }
static inline bool is_erratum_patch(VeneerKind kind) { return kind >= ARM_PATCH; }

typedef struct {
  bool is_thumb, is_to_thumb;
  bool is_pic, is_execute_only;
} VeneerNeeds;

// Returns the shortest veneer that the core can run.
VeneerKind choose_veneer(const Link *link, VeneerNeeds needs);

// What goes into a veneer's instructions.
typedef struct {
  u32 address;     // The veneer's own.
  u32 destination; // With the Thumb bit. For ARM_V4BX, the register.
  u32 condition;   // This and the next are for THUMB_CONDITIONAL_PATCH.
  u32 next;        // Where to go if the condition fails.
} VeneerOperands;

enum { LARGEST_VENEER = 24, MOST_VENEER_PARTS = 3 };

// A veneer's bytes. They are in up to three parts, each with a mapping symbol: $t, $a or $d.
typedef struct {
  u8 bytes[LARGEST_VENEER];
  u32 size; // A multiple of 4.
  struct {
    const char *mapping;
    u32 offset;
  } parts[MOST_VENEER_PARTS];
  u32 part_count;
} VeneerCode;

VeneerCode assemble_veneer(VeneerKind kind, VeneerOperands operands);
