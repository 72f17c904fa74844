// Splits the operands of a record into text and references, by its layout (layouts.h). This is the
// first step in building a module's graph (graph.h).
#pragma once

#include "lto/llvm/layouts.h"

typedef struct {
  IdSpace space;
  u32 id;
} IdReference;

typedef struct {
  u32 code;
  u32 first_part, part_count; // For a function, the types of its result and then its parameters.
  bool has_named_struct;      // It is a named struct, or is built from one.
} TypeFacts;

typedef struct {
  // What the caller must have read of the module.
  Bytes strtab;
  VEC(TypeFacts) types;
  IdList type_parts;

  // The results. The text marks the place of each reference.
  Buffer text;
  VEC(IdReference) references;
} RecordSplitter;

typedef struct {
  bool fits;       // The layout accounts for every operand.
  bool has_result; // The record is a call of a function that returns a value.
} SplitRecord;

// `next_value` is the ID that the next value will have.
SplitRecord split_record(RecordSplitter *splitter, const BitRecord *record, const char *layout,
                         u32 next_value);

void put_number(RecordSplitter *splitter, u64 number);
void put_text(RecordSplitter *splitter, Text text);
void put_reference(RecordSplitter *splitter, IdSpace space, u64 id);

// Returns NULL if the ID is not that of a function type.
const TypeFacts *function_type(const RecordSplitter *splitter, u64 id);
