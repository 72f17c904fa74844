// Parses the top-level commands of a linker script. parser.h says where the rest of the grammar is.
#include "elf/script/script.h"

#include "elf/script/amendments.h"
#include "elf/script/parser.h"
#include "elf/script/section_classes.h"

static StringList parse_names(Lexer *lexer) {
  StringList names = {0};
  while (!accept(lexer, ")"))
    if (!accept(lexer, ","))
      PUSH(&names, take_word(lexer, WORD_FILE, "a name or ')'").text);
  return names;
}

static void parse_files(Parser *parser, ScriptInput file);

static void parse_grouped_files(Parser *parser, ScriptInput file) {
  PUSH(&parser->script->inputs, (ScriptInput){.kind = SCRIPT_GROUP_START});
  parse_files(parser, file);
  PUSH(&parser->script->inputs, (ScriptInput){.kind = SCRIPT_GROUP_END});
}

// `file` has the settings of the commands that enclose the list.
static void parse_files(Parser *parser, ScriptInput file) {
  Lexer *lexer = &parser->lexer;
  enter_nesting(lexer);
  file.kind = SCRIPT_FILE;
  file.is_binary = parser->is_target_binary;
  while (!accept(lexer, ")")) {
    if (accept_pair(lexer, "AS_NEEDED", "(")) {
      parse_files(parser, (ScriptInput){.as_needed = true, .is_lazy = file.is_lazy});
    } else if (!file.is_lazy && accept_pair(lexer, "LIB", "(")) {
      parse_grouped_files(parser, (ScriptInput){.as_needed = file.as_needed, .is_lazy = true});
    } else if (!accept(lexer, ",")) {
      file.name = take_word(lexer, WORD_FILE, "a file name or ')'").text;
      PUSH(&parser->script->inputs, file);
    }
  }
  leave_nesting(lexer);
}

static void parse_input(Parser *parser) { parse_files(parser, (ScriptInput){0}); }

static void parse_group(Parser *parser) { parse_grouped_files(parser, (ScriptInput){0}); }

// LIB is the script's form of --start-lib and --end-lib.
static void parse_lib(Parser *parser) {
  parse_grouped_files(parser, (ScriptInput){.is_lazy = true});
}

static void parse_startup(Parser *parser) {
  PUSH(&parser->script->inputs,
       (ScriptInput){SCRIPT_STARTUP_FILE, .name = parse_name_argument(parser)});
}

static void parse_search_dir(Parser *parser) {
  PUSH(&parser->script->search_paths, parse_name_argument(parser));
}

static void parse_output_name(Parser *parser) {
  parser->script->output = parse_name_argument(parser);
}

static void parse_target(Parser *parser) {
  parser->is_target_binary = equal(parse_name_argument(parser), "binary");
}

// OUTPUT_ARCH is ignored, because the inputs and the output format determine the processor.
static void parse_architecture(Parser *parser) { parse_name_argument(parser); }

// OUTPUT_FORMAT may list a default, a big-endian and a little-endian format, and weld uses the
// default. If there are several such commands, the first wins.
static void parse_format(Parser *parser) {
  ScriptName format = parse_script_name(&parser->lexer, "a format");
  parser->script->format = parser->script->format.name ? parser->script->format : format;
  parse_names(&parser->lexer);
}

static void parse_extern(Parser *parser) {
  StringList names = parse_names(&parser->lexer);
  EACH(name, names)
    PUSH(&parser->script->externs, *name);
}

static void parse_no_cross_refs(Parser *parser) {
  PUSH(&parser->script->nocrossrefs, (NoCrossRefs){parse_names(&parser->lexer), false});
}

static void parse_no_cross_refs_to(Parser *parser) {
  PUSH(&parser->script->nocrossrefs, (NoCrossRefs){parse_names(&parser->lexer), true});
}

static void parse_feature(Parser *parser) {
  ScriptLocation where = here(&parser->lexer);
  if (strcasecmp(parse_name_argument(parser), "SANE_EXPR") != 0)
    script_error(where, "LD_FEATURE accepts only SANE_EXPR");
  parser->script->sane_expr = true;
}

static void parse_versions(Parser *parser) {
  while (!accept(&parser->lexer, "}"))
    parse_version_node(&parser->script->versions, &parser->lexer);
}

static bool defines_output(const Script *script, u32 first, const char *name) {
  for (const Statement *at = script->statements.items + first;
       at < script->statements.items + script->statements.count; at++)
    if (at->kind == STATEMENT_OUTPUT && equal(at->output->name, name))
      return true;
  return false;
}

// GNU ld moves every statement since the last INSERT. If those statements describe the anchor
// itself, only the last SECTIONS can be meant, and that is what lld moves.
static void parse_insertion(Parser *parser, bool goes_after) {
  Script *script = parser->script;
  Insertion *insertion = NEW(Insertion);
  *insertion = (Insertion){parse_script_name(&parser->lexer, "an output section"), goes_after,
                           script->first_movable};
  if (script->statements.count && defines_output(script, insertion->first, insertion->anchor.name))
    insertion->first = max(insertion->first, script->sections_start);
  PUSH(parser->statements, (Statement){STATEMENT_INSERTION, .insertion = insertion});
  script->first_movable = script->statements.count;
  script->has_insertions = true;
}

static void parse_insert_before(Parser *parser) { parse_insertion(parser, false); }

static void parse_insert_after(Parser *parser) { parse_insertion(parser, true); }

static const struct {
  const char *name, *opener;
  ItemParser *parse;
} commands[] = {
    {"EXTERN", "(", parse_extern},
    {"GROUP", "(", parse_group},
    {"INPUT", "(", parse_input},
    {"INSERT", "AFTER", parse_insert_after},
    {"INSERT", "BEFORE", parse_insert_before},
    {"LD_FEATURE", "(", parse_feature},
    {"LIB", "(", parse_lib},
    {"MEMORY", "{", parse_memory},
    {"NOCROSSREFS", "(", parse_no_cross_refs},
    {"NOCROSSREFS_TO", "(", parse_no_cross_refs_to},
    {"OUTPUT", "(", parse_output_name},
    {"OUTPUT_ARCH", "(", parse_architecture},
    {"OUTPUT_FORMAT", "(", parse_format},
    {"OVERWRITE_SECTIONS", "{", parse_overwrite_sections},
    {"PHDRS", "{", parse_phdrs},
    {"REGION_ALIAS", "(", parse_region_alias},
    {"SEARCH_DIR", "(", parse_search_dir},
    {"SECTIONS", "{", parse_sections},
    {"STARTUP", "(", parse_startup},
    {"TARGET", "(", parse_target},
    {"VERSION", "{", parse_versions},
};

static void parse_command(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  for (u32 i = 0; i < COUNT_OF(commands); i++)
    if (accept_pair(lexer, commands[i].name, commands[i].opener)) {
      commands[i].parse(parser);
      return;
    }
  if (accept(lexer, "FORCE_COMMON_ALLOCATION")) {
    parser->script->force_common_allocation = true;
  } else if (accept(lexer, "FORCE_GROUP_ALLOCATION")) {
    parser->script->force_group_allocation = true;
  } else if (!parse_common_statement(parser)) {
    ScriptName word = parse_script_name(lexer, "a linker script command");
    script_error(word.where, "unknown linker script command '%s'", word.name);
  }
}

void parse_script(Script *script, const char *text, const char *path, StringList folders) {
  Parser parser = {.lexer = new_lexer(text, path),
                   .script = script,
                   .folders = folders,
                   .statements = &script->statements};
  parse_to_end(&parser, parse_command);
}

void finish_script(Script *script, u32 first_built_in) {
  check_classes(script);
  overwrite_sections(script, first_built_in);
  script->is_finished = true;
}

bool has_layout_from(const Script *script, u32 first) {
  for (u32 end = script->statements.count; end > first;) {
    const Statement *statement = &script->statements.items[--end];
    if (statement->kind == STATEMENT_INSERTION)
      end = statement->insertion->first;
    else if (statement->kind == STATEMENT_OUTPUT ||
             (statement->kind == STATEMENT_ASSIGNMENT && !statement->assignment->symbol))
      return true;
  }
  return false;
}

void parse_definition(Script *script, const char *text) {
  Parser parser = {new_lexer(text, "--defsym"), script, .statements = &script->statements};
  if (!parse_assignment(&parser, (Assignment){0}))
    report_missing(&parser.lexer, "SYMBOL=EXPRESSION");
  if (peek(&parser.lexer))
    report_missing(&parser.lexer, "an operator");
}
