// Version scripts: first the parser, then matching names against the patterns.
#include "elf/script/version_script.h"

#include "base/demangle.h"
#include "base/diagnostics.h"
#include "elf/script/lexer.h"

void add_symbol_pattern(VersionScript *script, SymbolPattern pattern) {
  PatternLookup *lookup = pattern.demangled ? &script->demangled : &script->plain;
  if (pattern.glob.kind == GLOB_EXACT) {
    u32 *last = map_slot(&lookup->exact, text_of(pattern.glob.pattern));
    pattern.previous_exact = *last;
    *last = script->patterns.count + 1;
  } else {
    add_to_glob_set(&lookup->wildcards, pattern.glob, script->patterns.count);
  }
  PUSH(&script->patterns, pattern);
  script->has_cxx_patterns |= pattern.demangled;
}

void index_patterns(VersionScript *script) {
  finish_glob_set(&script->plain.wildcards);
  finish_glob_set(&script->demangled.wildcards);
}

static bool accept_label(Lexer *lexer, const char *label) {
  Lexer before = *lexer;
  if (accept_pair(lexer, label, ":") && *lexer->at != ':')
    return true;
  *lexer = before; // `local::f` is a C++ name, and not a label.
  return false;
}

static bool parse_language(Lexer *lexer) {
  const char *language = take_word(lexer, WORD_IDENTIFIER, "a language").text;
  bool is_cxx = !strcasecmp(language, "C++");
  if (!is_cxx && strcasecmp(language, "C") != 0)
    script_error(here(lexer), "the language must be \"C\" or \"C++\", not \"%s\"", language);
  return is_cxx;
}

// Parses `{ ... }`. Each pattern starts as a copy of `defaults`.
static void parse_patterns(VersionScript *script, Lexer *lexer, SymbolPattern defaults) {
  enter_nesting(lexer);
  expect(lexer, "{");
  while (!accept(lexer, "}")) {
    bool is_global = accept_label(lexer, "global");
    if (is_global || accept_label(lexer, "local")) {
      defaults.local = !is_global;
      continue;
    }
    SymbolPattern pattern = defaults;
    Word word = take_word(lexer, WORD_SYMBOL_PATTERN, "a symbol or '}'");
    if (!word.quoted && equal(word.text, "extern") && peek(lexer) == '"') {
      pattern.demangled = parse_language(lexer);
      parse_patterns(script, lexer, pattern);
      accept(lexer, ";");
      continue;
    }
    pattern.glob = word.quoted ? make_literal_glob(word.text) : make_glob(word.text);
    add_symbol_pattern(script, pattern);
    if (peek(lexer) != '}')
      expect(lexer, ";");
  }
  leave_nesting(lexer);
}

void parse_version_node(VersionScript *script, Lexer *lexer) {
  VersionNode node = {0};
  if (peek(lexer) != '{')
    node.name = take_word(lexer, WORD_SYMBOL_PATTERN, "a version name or '{'").text;
  if (script->nodes.count && (!node.name != !script->nodes.items[0].name))
    script_error(here(lexer), "an unnamed version cannot be combined with named ones");
  if (node.name && map_get(&script->node_numbers, text_of(node.name)))
    script_error(here(lexer), "version %s is defined twice", node.name);

  parse_patterns(script, lexer, (SymbolPattern){.node = script->nodes.count, .path = lexer->path});
  while (!accept(lexer, ";")) {
    const char *parent = take_word(lexer, WORD_SYMBOL_PATTERN, "';'").text;
    if (!map_get(&script->node_numbers, text_of(parent)))
      script_error(here(lexer), "expected ';' or an earlier version's name, but found '%s'",
                   parent);
    PUSH(&node.parents, parent);
  }
  PUSH(&script->nodes, node);
  if (node.name)
    *map_slot(&script->node_numbers, text_of(node.name)) = script->nodes.count;
}

// An empty file is an error. A failed generator leaves one, and it would export every symbol.
static Lexer open_list(const char *text, const char *path, const char *what) {
  Lexer lexer = new_lexer(text, path);
  if (!peek(&lexer))
    fatal("%s: the %s is empty", path, what);
  return lexer;
}

void parse_version_script(VersionScript *script, const char *text, const char *path) {
  Lexer lexer = open_list(text, path, "version script");
  while (peek(&lexer))
    parse_version_node(script, &lexer);
}

void parse_dynamic_list(VersionScript *script, const char *text, const char *path) {
  Lexer lexer = open_list(text, path, "dynamic list");
  while (peek(&lexer)) {
    parse_patterns(script, &lexer, (SymbolPattern){.path = path});
    expect(&lexer, ";");
  }
}

#define ALL_NODES UINT32_MAX

typedef struct {
  const VersionScript *script;
  u32 node; // The node whose patterns count, or ALL_NODES.
  const SymbolPattern *best;
  u64 priority; // The priority of `best`.
} BestMatch;

// Encodes the order that match_symbol describes as a number, of which the highest wins. Within a
// single node, global simply beats local, and the patterns of other nodes get 0.
static u64 priority_of(const BestMatch *match, u32 index) {
  const SymbolPattern *pattern = &match->script->patterns.items[index];
  if (match->node != ALL_NODES)
    return pattern->node == match->node ? 1 + !pattern->local : 0;
  if (pattern->glob.kind == GLOB_EXACT)
    return UINT64_MAX - index;
  return (u64)(1 + 2 * !glob_matches_all(&pattern->glob) + !pattern->local) << 32 | index;
}

static void consider_match(void *context, u32 index) {
  BestMatch *match = context;
  u64 priority = priority_of(match, index);
  if (priority > match->priority) {
    match->best = &match->script->patterns.items[index];
    match->priority = priority;
  }
}

static void try_patterns(BestMatch *match, const PatternLookup *lookup, Text name) {
  const SymbolPattern *patterns = match->script->patterns.items;
  for (u32 number = map_get(&lookup->exact, name); number;
       number = patterns[number - 1].previous_exact)
    consider_match(match, number - 1);
  visit_matching_globs(&lookup->wildcards, name.data, consider_match, match);
}

static const SymbolPattern *find_best_match(const VersionScript *script, u32 node, Text name) {
  BestMatch match = {script, .node = node};
  // Matching needs a NUL-terminated string. `name` is one already, unless a version suffix follows
  // it.
  try_patterns(&match, &script->plain, name.data[name.size] ? text_of(copy_text(name)) : name);
  if (script->has_cxx_patterns)
    try_patterns(&match, &script->demangled, text_of(demangle_name(name, true)));
  return match.best;
}

const SymbolPattern *match_symbol(const VersionScript *script, Text name) {
  // Many scripts are just `global: *`, and then no name has to be read.
  if (script->patterns.count == 1 && glob_matches_all(&script->patterns.items->glob))
    return script->patterns.items;
  return script->patterns.count ? find_best_match(script, ALL_NODES, name) : NULL;
}

bool is_local_in_node(const VersionScript *script, u32 node, Text name) {
  const SymbolPattern *pattern = find_best_match(script, node, name);
  return pattern && pattern->local;
}
