// Linker scripts, as a syntax tree.
//
// Two kinds are read: the text files that stand in for libraries, such as libc.so, and the
// built-in script that describes the default layout.
#pragma once

#include "base/arena.h"
#include "base/glob.h"
#include "script/expression.h"

typedef enum { SCRIPT_FILE, SCRIPT_GROUP_START, SCRIPT_GROUP_END } ScriptInputKind;

typedef struct {
  ScriptInputKind kind;
  const char *name; // a path, or -lNAME
  bool as_needed;
} ScriptInput;

// `symbol = value`. The symbol is NULL for the location counter.
typedef struct {
  const char *symbol;
  const Expression *value;
  bool provide; // define it only if it is used and no input defines it
  bool hidden;
  u32 number; // among the script's assignments to symbols
} Assignment;

typedef enum { SORT_NOT, SORT_BY_NAME, SORT_BY_INIT_PRIORITY } SortOrder;

typedef struct {
  Glob name;
  VEC(Glob) excluded_files;
} SectionPattern;

// `file(section section ...)`: takes the input sections that match and that no earlier rule took.
typedef struct {
  Glob file;
  VEC(SectionPattern) patterns;
  SortOrder sort;
  bool keep; // from garbage collection
} InputRule;

typedef struct Statement Statement;
typedef VEC(Statement) Statements;

// `name address : { body }`
typedef struct {
  const char *name;
  const Expression *address; // or NULL
  Statements body;
} OutputStatement;

// Exactly one member is set.
struct Statement {
  const Assignment *assignment;
  const InputRule *rule;
  const OutputStatement *output;
};

typedef struct {
  VEC(ScriptInput) inputs;
  StringList search_paths;
  const char *format; // from OUTPUT_FORMAT, or NULL
  Statements sections;
  VEC(const Assignment *) symbols;
} Script;

// An error in the script ends the process.
Script parse_script(const char *text, const char *path);
