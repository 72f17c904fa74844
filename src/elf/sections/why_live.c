// --why-live. Marking records no paths and runs in no fixed order, so this file searches the same
// graph again, breadth first. It then prints the paths to the symbols that were asked about.
#include "elf/sections/why_live.h"

#include "base/demangle.h"
#include "base/glob_set.h"
#include "elf/diagnostics/places.h"
#include "elf/sections/gc.h"
#include "elf/sections/reachability.h"

#include <stdio.h>
#include <stdlib.h>

// The edge by which the search first reached a section.
typedef struct {
  SectionId from;   // 0 for a root.
  u64 offset;       // Where in `from` the reference is.
  const char *text; // Describes a root, or an edge that is not an ordinary reference. Else NULL.
  bool is_reached, is_on_path, is_printed;
} Edge;

typedef struct {
  const Link *link;
  Edge *edges; // Indexed by SectionId.
  IdList queue;
} PathSearch;

// An edge whose targets are being enumerated.
typedef struct {
  PathSearch *search;
  Edge edge;
} PendingEdge;

static void reach(PathSearch *search, SectionId id, Edge edge) {
  if (search->edges[id].is_reached)
    return;
  search->edges[id] = edge;
  search->edges[id].is_reached = true;
  PUSH(&search->queue, id);
}

static void reach_kept_section(void *context, SectionId id, bool through_start_stop) {
  const PendingEdge *pending = context;
  Edge edge = pending->edge;
  if (through_start_stop && edge.from)
    edge.text = "kept, through a __start_ or __stop_ symbol, by";
  reach(pending->search, id, edge);
}

static void reach_symbol(PathSearch *search, Symbol symbol, Edge edge) {
  each_section_kept_by(search->link, symbol, reach_kept_section, &(PendingEdge){search, edge});
}

static const char *describe_root_symbol(const Link *link, SymbolId id, RootReason reason) {
  if (reason == ROOT_KEEP_EXPORTED)
    return "is kept by --gc-keep-exported";
  if (reason == ROOT_EXPORTED)
    return is_seen_by_library(link->resolution, id)
               ? "is exported, for a shared library that mentions it"
               : "is exported";
  Text name = name_of(link->resolution, id);
  bool is_entry = text_is(name, entry_name(link->options)) ||
                  text_is(name, preferred_entry_name(link->options, &link->inputs->script));
  return is_entry ? "is the entry point" : "is named by an option or a script";
}

// No path starts at a ROOT_EXEMPT section, since being exempt does not show that anything uses it.
static void reach_roots(PathSearch *search) {
  const Link *link = search->link;
  for (SymbolId id = 1; id < link->symbols->global_limit; id++) {
    RootReason reason = why_symbol_is_root(link->symbols, link->options, id);
    if (reason != ROOT_NONE)
      reach_symbol(search, link->symbols->globals[id],
                   (Edge){.text = format("%s %s", demangle(name_of(link->resolution, id)),
                                         describe_root_symbol(link, id, reason))});
  }
  for (SectionId id = 1; id < link->sections->first_synthetic; id++) {
    const InputSection *section = &link->sections->all[id];
    if (why_section_is_root(section) == ROOT_RETAINED)
      reach(search, id, (Edge){.text = format("section %s is always kept", section->name)});
  }
}

static void follow_run(void *context, RelocRun run) {
  const PendingEdge *pending = context;
  const Link *link = pending->search->link;
  const InputSection *section = &link->sections->all[run.section];
  for (u32 i = run.first; i < run.first + run.count; i++) {
    Edge edge = pending->edge;
    if (run.kind == RUN_EH_RECORD)
      edge.text = "referenced by the unwind record of";
    else
      edge.offset = section->relocs[i].r_offset;
    reach_symbol(pending->search, symbol_of_reloc(link->symbols, section, &section->relocs[i]),
                 edge);
  }
}

static void follow_edges(PathSearch *search, SectionId id) {
  const InputSections *sections = search->link->sections;
  each_reloc_run(search->link, &sections->all[id], id, follow_run,
                 &(PendingEdge){search, {.from = id}});
  if (!sections->all[id].next_dependent)
    return;
  // Every dependent section counts as one step away, however long their list is.
  for (SectionId next = next_kept_dependent(sections, id); !search->edges[next].is_reached;
       next = next_kept_dependent(sections, next))
    reach(search, next, (Edge){.from = id, .text = "kept together with"});
}

static const char *why_kept_without_path(const Link *link, SectionId id) {
  if (!is_alloc(&link->sections->all[id]))
    return "its section is not loaded";
  return link->options->gc_sections ? "nothing uses it, but --gc-sections never removes its section"
                                    : "nothing uses it, but the link has no --gc-sections";
}

typedef struct {
  SymbolRef symbol; // Its index counts the file's local symbols too.
  SectionId section;
} AskedSymbol;

typedef VEC(AskedSymbol) AskedSymbols;

static void set_true(void *flag, u32 value) { *(bool *)flag = true; }

// A pattern may match the mangled name, or the demangled one with or without its parameters.
static bool is_asked_for(const char *name, const GlobSet *patterns) {
  bool matches = false;
  visit_matching_globs(patterns, name, set_true, &matches);
  for (u32 with_parameters = 0; with_parameters < 2 && !matches && *name == '_'; with_parameters++)
    visit_matching_globs(patterns, demangle_name(text_of(name), with_parameters), set_true,
                         &matches);
  return matches;
}

static AskedSymbols find_asked_symbols(const Link *link) {
  const Symbols *symbols = link->symbols;
  GlobSet patterns = {0};
  EACH(pattern, link->options->common.why_live)
    add_to_glob_set(&patterns, make_glob(*pattern), 0);
  finish_glob_set(&patterns);
  AskedSymbols asked = {0};
  for (FileId file_id = 0; file_id < link->resolution->file_count; file_id++) {
    const SymbolView *view = &symbols->views[file_id];
    for (u32 i = 1; i < view->table.count; i++) {
      Symbol symbol = own_symbol(view, i);
      // A global symbol may be common, or may have lost to another file's definition.
      if (i >= view->table.first_global)
        symbol = link->resolution->resolved[id_in(view, i)].file == file_id
                     ? symbols->globals[id_in(view, i)]
                     : (Symbol){0};
      if (link->liveness->live[symbol.section] && !(symbol.flags & IS_SECTION) &&
          is_asked_for(symbol_name(&view->table, i), &patterns))
        PUSH(&asked, (AskedSymbol){{file_id, i}, symbol.section});
    }
  }
  return asked;
}

typedef VEC(DescribedUse) DescribedUses;

static int compare_uses(const void *left, const void *right) {
  const DescribedUse *a = left, *b = right;
  return a->section != b->section ? (a->section > b->section) - (a->section < b->section)
                                  : (a->offset > b->offset) - (a->offset < b->offset);
}

// Paths share most of their edges, so each is described once.
static DescribedUses describe_edges(const PathSearch *search, AskedSymbols asked) {
  DescribedUses uses = {0};
  EACH(symbol, asked)
    for (Edge *edge = &search->edges[symbol->section]; edge->from && !edge->is_on_path;
         edge = &search->edges[edge->from]) {
      edge->is_on_path = true;
      PUSH(&uses, (DescribedUse){.section = edge->from, .offset = edge->offset});
    }
  if (uses.count)
    qsort(uses.items, uses.count, sizeof *uses.items, compare_uses);
  describe_sorted_uses(search->link->sections, search->link->symbols, uses.items, uses.count);
  return uses;
}

// A long path stops repeating an earlier one, or a chain of n calls would take n * n lines.
static void print_path(const PathSearch *search, AskedSymbol asked, DescribedUses uses) {
  enum { MOST_REPEATED = 32 };
  const Link *link = search->link;
  printf("live symbol: %s, in %s\n",
         describe_symbol(link->symbols, asked.symbol.file, asked.symbol.index),
         file_name(link->resolution->files[asked.symbol.file].file));
  Edge *edge = &search->edges[asked.section];
  for (u32 repeated = 0; edge->from; edge = &search->edges[edge->from]) {
    if (edge->is_printed && repeated++ == MOST_REPEATED) {
      puts("  and so on, as above");
      return;
    }
    edge->is_printed = true;
    DescribedUse key = {.section = edge->from, .offset = edge->offset};
    const DescribedUse *use = bsearch(&key, uses.items, uses.count, sizeof *use, compare_uses);
    printf("  %s %s\n", edge->text ? edge->text : "referenced by", use->text);
  }
  printf("  %s\n", edge->text ? edge->text : why_kept_without_path(link, asked.section));
}

void explain_liveness(const Link *link) {
  PathSearch search = {.link = link, .edges = NEW_ARRAY(Edge, link->sections->limit)};
  reach_roots(&search);
  for (u32 next = 0; next < search.queue.count; next++)
    follow_edges(&search, search.queue.items[next]);
  AskedSymbols asked = find_asked_symbols(link);
  DescribedUses uses = describe_edges(&search, asked);
  EACH(symbol, asked)
    print_path(&search, *symbol, uses);
  if (!asked.count)
    puts("no live symbol matches --why-live");
}
