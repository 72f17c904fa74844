// Parses version scripts, and matches names against them.
#include "script/version_script.h"

#include "base/demangle.h"
#include "base/diagnostics.h"
#include "script/lexer.h"

void add_symbol_pattern(VersionScript *script, SymbolPattern pattern) {
  PUSH(&script->patterns, pattern);
  script->demangles |= pattern.demangled;
  if (pattern.glob.kind != GLOB_EXACT) {
    PUSH(&script->wildcards, script->patterns.count - 1);
    return;
  }
  Map *names = pattern.demangled ? &script->exact_demangled : &script->exact;
  u32 *number = map_slot(names, text_of(pattern.glob.pattern));
  if (!*number)
    *number = script->patterns.count;
}

static bool accept_label(Lexer *lexer, const char *label) {
  Lexer before = *lexer;
  if (accept_pair(lexer, label, ":") && *lexer->at != ':')
    return true;
  *lexer = before; // `local::f` is a C++ name
  return false;
}

static bool parse_language(Lexer *lexer) {
  const char *language = take_word(lexer, WORD_IDENTIFIER, "a language").text;
  bool is_cxx = !strcasecmp(language, "C++");
  if (!is_cxx && strcasecmp(language, "C") != 0)
    script_error(here(lexer), "the language is \"C\" or \"C++\", not \"%s\"", language);
  return is_cxx;
}

// Parses `{ ... }`. `model` has the properties that its patterns start with.
static void parse_patterns(VersionScript *script, Lexer *lexer, SymbolPattern model) {
  enter_nesting(lexer);
  expect(lexer, "{");
  while (!accept(lexer, "}")) {
    bool is_global = accept_label(lexer, "global");
    if (is_global || accept_label(lexer, "local")) {
      model.local = !is_global;
      continue;
    }
    SymbolPattern pattern = model;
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

void parse_version_script(VersionScript *script, const char *text, const char *path) {
  Lexer lexer = new_lexer(text, path);
  while (peek(&lexer))
    parse_version_node(script, &lexer);
}

void parse_dynamic_list(VersionScript *script, const char *text, const char *path) {
  Lexer lexer = new_lexer(text, path);
  while (peek(&lexer)) {
    parse_patterns(script, &lexer, (SymbolPattern){.path = path});
    expect(&lexer, ";");
  }
}

typedef struct {
  const char *plain, *demangled;
} Spellings;

// `name` is part of a string, and only a version after it keeps it from being the whole.
static Spellings spell(const VersionScript *script, Text name) {
  const char *plain = name.data[name.size] ? copy_text(name) : name.data;
  return (Spellings){plain, script->demangles ? source_name(name, true) : plain};
}

static bool pattern_matches(const SymbolPattern *pattern, Spellings name) {
  return glob_matches(&pattern->glob, pattern->demangled ? name.demangled : name.plain);
}

static u32 strength_of(const SymbolPattern *wildcard) {
  return 2 * !glob_matches_all(&wildcard->glob) + !wildcard->local;
}

const SymbolPattern *match_symbol(const VersionScript *script, Text name) {
  if (!script->patterns.count)
    return NULL;
  Spellings spellings = spell(script, name);
  u32 exact = map_get(&script->exact, name);
  if (script->demangles) {
    u32 other = map_get(&script->exact_demangled, text_of(spellings.demangled));
    if (other && (!exact || other < exact))
      exact = other;
  }
  if (exact)
    return &script->patterns.items[exact - 1];

  const SymbolPattern *best = NULL;
  EACH(index, script->wildcards) {
    const SymbolPattern *pattern = &script->patterns.items[*index];
    if ((!best || strength_of(pattern) >= strength_of(best)) && pattern_matches(pattern, spellings))
      best = pattern;
  }
  return best;
}

bool node_hides(const VersionScript *script, u32 node, Text name) {
  Spellings spellings = spell(script, name);
  bool hidden = false;
  EACH(pattern, script->patterns) {
    if (pattern->node != node || !pattern_matches(pattern, spellings))
      continue;
    if (!pattern->local)
      return false;
    hidden = true;
  }
  return hidden;
}
