// Version scripts and dynamic lists, which select symbols by name. See "VERSION Command" in the GNU
// ld manual.
//
// A version script says which symbols a shared library exports, and with which symbol versions. It
// is a list of version nodes:
//
//     LIB_1 { global: open; close; local: *; };
//     LIB_2 { global: open_*; extern "C++" { ns::*; }; } LIB_1;
//
// Here `open` is exported as open@@LIB_1, and `open_at` as open_at@@LIB_2. Patterns in extern "C++"
// are matched against demangled names. `local: *` hides every symbol that no other pattern matches.
// The LIB_1 at the end makes that node the parent of LIB_2. A script may instead have a single node
// with no name, which controls exports and assigns no version.
//
// A dynamic list (--dynamic-list) has the syntax of an unnamed node, and is kept in the same type.
#pragma once

#include "base/arena.h"
#include "base/glob_set.h"
#include "base/map.h"
#include "elf/script/lexer.h"

typedef struct {
  const char *name; // NULL for a script's single unnamed node.
  StringList parents;
} VersionNode;

typedef struct {
  Glob glob;
  bool demangled; // The pattern is inside extern "C++".
  bool local;
  u32 node;           // An index in VersionScript.nodes.
  u32 previous_exact; // The previous exact pattern for the same name: its index plus 1, or 0.
  const char *path;   // The script that the pattern is in.
} SymbolPattern;

typedef struct {
  Map exact; // Maps a name to its last exact pattern's index, plus 1.
  GlobSet wildcards;
} PatternLookup;

// A zeroed VersionScript is empty, and several files may add to it.
typedef struct {
  VEC(VersionNode) nodes;
  VEC(SymbolPattern) patterns;
  Map node_numbers; // Maps a name to its node's index, plus 1.
  PatternLookup plain, demangled;
  bool has_cxx_patterns;
} VersionScript;

// These add to `script`. A syntax error ends the process.
void parse_version_script(VersionScript *script, const char *text, const char *path);
void parse_version_node(VersionScript *script, Lexer *lexer);
void parse_dynamic_list(VersionScript *script, const char *text, const char *path);
void add_symbol_pattern(VersionScript *script, SymbolPattern pattern);

// Call this after the last pattern is added, and before matching.
void index_patterns(VersionScript *script);

// Returns the pattern that decides a symbol's version and visibility, or NULL. As in GNU ld, an
// exact name beats a wildcard, and any other wildcard beats a lone `*`. Among exact names the first
// wins. Among wildcards, global beats local, and then the later pattern wins.
const SymbolPattern *match_symbol(const VersionScript *script, Text name);

// Whether a name is local by the patterns of one node alone.
bool is_local_in_node(const VersionScript *script, u32 node, Text name);
