// ELF's part in section ordering, which passes/order.h explains. This file says which sections may
// move, finds the sections that symbols name, and reads the call graph profiles in object files.
#include "elf/sections/order.h"

#include "base/output_file.h"
#include "base/reader.h"
#include "elf/layout/plan.h"
#include "elf/sections/contents.h"
#include "elf/sections/gc.h"
#include "elf/sections/icf.h"
#include "elf/symbols/versions.h"
#include "passes/order.h"

// Ordinary code and data may move. The sections that are named here may not, because the runtime
// runs or reads the concatenation of their contents from start to end.
static bool may_be_reordered(const InputSection *section) {
  return section->kind == SECTION_PLAIN && is_alloc(section) && !section->linked_to &&
         (section->type == SHT_PROGBITS || section->type == SHT_NOBITS) &&
         !matches_one_of(section->name, ".init .fini .ctors* .dtors* .jcr .tm_clone_table");
}

// Returns the section that must move for the symbol to move, or 0 if there is none that may.
static SectionId movable_section_of(const Link *link, Symbol symbol) {
  if (symbol.kind != SYMBOL_IN_SECTION)
    return 0;
  SectionId id = written_section(link->folding, symbol.section);
  return link->liveness->live[id] && may_be_reordered(&link->sections->all[id]) ? id : 0;
}

// An ordering file may name local symbols, so every file's symbol table has to be searched.
static void find_named_sections(const Link *link, OrderingFiles *files) {
  for (FileId file_id = 0; file_id < link->resolution->file_count; file_id++) {
    const SymbolView *view = &link->symbols->views[file_id];
    for (u32 i = 1; i < view->table.count; i++) {
      IdList *sections = sections_defining(files, name_key(symbol_name(&view->table, i)));
      SectionId id = sections ? movable_section_of(link, own_symbol(view, i)) : 0;
      if (id)
        PUSH(sections, id);
    }
  }
}

// Clang's .llvm.call-graph-profile section has a 64-bit count for each edge. Each count has two
// relocations, which serve only to name the caller and the callee.
static void read_call_graph_profile(const Link *link, FileId file_id, CallEdges *calls) {
  const ElfFile *file = elf_file(link->resolution, file_id);
  const SymbolView *view = &link->symbols->views[file_id];
  ElfShdr header = section_header(file, file->call_graph_relocs);
  Reader counts = {.rest = section_bytes(file, header.sh_info)};
  IdList symbols = list_reloc_symbols(header.sh_type, section_bytes(file, file->call_graph_relocs),
                                      link->target->class);
  for (u32 i = 0; i + 1 < symbols.count; i += 2) {
    u32 caller = symbols.items[i], callee = symbols.items[i + 1];
    u64 count = read_fixed(&counts, sizeof(u64));
    if (caller >= view->table.count || callee >= view->table.count)
      continue;
    SectionId from = movable_section_of(link, symbol_by_index(link->symbols, view, caller));
    SectionId to = movable_section_of(link, symbol_by_index(link->symbols, view, callee));
    if (from && to)
      PUSH(calls, (CallEdge){from, to, count});
  }
}

// A call graph file takes the place of the profiles in the objects.
static CallEdges collect_calls(const Link *link, const OrderingFiles *files) {
  const ElfOptions *options = link->options;
  if (options->call_graph_ordering_file)
    return listed_calls(files);
  CallEdges calls = {0};
  if (options->no_call_graph_profile_sort || is_relocatable(options))
    return calls;
  for (FileId id = 0; id < link->resolution->file_count; id++)
    if (elf_file(link->resolution, id)->call_graph_relocs)
      read_call_graph_profile(link, id, &calls);
  return calls;
}

static CallGraph make_call_graph(const Link *link, CallEdges calls) {
  const InputSections *sections = link->sections;
  u64 *sizes = NEW_ARRAY(u64, sections->limit);
  u32 *output_sections = NEW_ARRAY(u32, sections->limit);
  EACH(call, calls) {
    sizes[call->from] = sections->all[call->from].size;
    sizes[call->to] = sections->all[call->to].size;
    output_sections[call->from] = output_of(link->plan, call->from);
    output_sections[call->to] = output_of(link->plan, call->to);
  }
  return (CallGraph){.calls = calls,
                     .section_limit = sections->limit,
                     .sizes = sizes,
                     .output_sections = output_sections};
}

// Mapping symbols such as `$x` and labels such as `.L1` are in nearly every section, so in an
// ordering file they would move them all.
static bool can_identify_section(const char *name) {
  return *name && !starts_with(name, ".L") && !matches_one_of(name, "$[adtx] $[adtx].* $xrv*");
}

// Writes the names of the symbols in the sections, as a symbol ordering file that gives that order.
static void print_symbol_order(const Link *link, IdList order) {
  u32 *positions = NEW_ARRAY(u32, link->sections->limit);
  Buffer *lines = NEW_ARRAY(Buffer, order.count), text = {0};
  for (u32 i = 0; i < order.count; i++)
    positions[order.items[i]] = i + 1;
  for (FileId file_id = 0; order.count && file_id < link->resolution->file_count; file_id++) {
    const SymbolView *view = &link->symbols->views[file_id];
    for (u32 i = 1; i < view->table.count; i++) {
      Symbol symbol = own_symbol(view, i);
      const char *name = symbol_name(&view->table, i);
      if (positions[symbol.section] && !(symbol.flags & IS_SECTION) && can_identify_section(name) &&
          symbol_by_index(link->symbols, view, i).section == symbol.section)
        append_format(&lines[positions[symbol.section] - 1], "%.*s\n", TEXT_ARGS(name_key(name)));
    }
  }
  for (u32 i = 0; i < order.count; i++)
    if (lines[i].count)
      append(&text, lines[i].items, lines[i].count);
  write_file_or_print(link->options->print_symbol_order, bytes_in(text));
}

const u32 *order_sections(const Link *link) {
  const ElfOptions *options = link->options;
  OrderingFiles files =
      read_ordering_files(options->symbol_ordering_file, options->call_graph_ordering_file,
                          !options->no_warn_symbol_ordering);
  if (files.names.count)
    find_named_sections(link, &files);
  CallEdges calls = collect_calls(link, &files);
  if (!files.symbols.lines.count && !calls.count && !options->print_symbol_order)
    return NULL;
  CallGraph graph = make_call_graph(link, calls);
  IdList by_calls = order_by_calls(&graph);
  if (options->print_symbol_order)
    print_symbol_order(link, by_calls);
  return files.symbols.lines.count || calls.count
             ? rank_sections(&files, by_calls, link->sections->limit)
             : NULL;
}

// Constructors of one priority may run in any order, so shuffling tests that too.
static bool may_be_shuffled(const InputSection *section) {
  return may_be_reordered(section) || section->type == SHT_INIT_ARRAY ||
         section->type == SHT_FINI_ARRAY;
}

void shuffle_sections(Keyed *order, u32 count, const InputSections *sections,
                      const ElfOptions *options) {
  EACH(shuffle, options->shuffle_sections) {
    IdList positions = {0};
    for (u32 i = 0; i < count; i++) {
      const InputSection *section = &sections->all[value_of(order[i])];
      if (glob_matches(&shuffle->sections, section->name) && may_be_shuffled(section))
        PUSH(&positions, i);
    }
    if (shuffle->seed == SEED_THAT_REVERSES)
      reverse_positions(order, positions);
    else
      shuffle_positions(order, positions, shuffle->seed);
  }
}
