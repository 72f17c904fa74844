// Hardware hardening features, such as control-flow protection. An object marks itself as
// compatible with a feature in its .note.gnu.property section, and the output gets the mark if all
// objects have it. Each feature belongs to one processor, whose Target says which bit of the
// property stands for it.
#pragma once

typedef enum {
  FEATURE_IBT,               // x86: indirect branch tracking, a part of CET.
  FEATURE_SHSTK,             // x86: shadow stack, the other part of CET.
  FEATURE_LAM_U48,           // x86: linear address masking, with 48-bit user addresses.
  FEATURE_LAM_U57,           // x86: linear address masking, with 57-bit user addresses.
  FEATURE_BTI,               // AArch64: branch target identification.
  FEATURE_GCS,               // AArch64: guarded control stack.
  FEATURE_ZICFILP_UNLABELED, // RISC-V: landing pads that any indirect branch may go to.
  FEATURE_ZICFILP_FUNC_SIG,  // RISC-V: landing pads that are labelled by function signature.
  FEATURE_ZICFISS,           // RISC-V: shadow stack.
  FEATURE_COUNT,
} Feature;
