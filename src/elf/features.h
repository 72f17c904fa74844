// The hardening features that code can be marked as fit for. Each belongs to one processor, whose
// Target says which bit of its feature property stands for it.
#pragma once

typedef enum {
  FEATURE_IBT,
  FEATURE_SHSTK,
  FEATURE_LAM_U48,
  FEATURE_LAM_U57,
  FEATURE_BTI,
  FEATURE_GCS,
  FEATURE_ZICFILP, // with unlabeled landing pads
  FEATURE_ZICFISS,
  FEATURE_COUNT,
} Feature;
