// Orphan sections: see orphans.h. This file has the list of statements, then the grouping of
// orphans by name, the choice of a position for each group, and last the diagnostics and the loop
// over the groups.
#include "elf/layout/orphans.h"

#include "base/diagnostics.h"
#include "base/parallel.h"

// The list of statements

StatementNode *find_node(const TopLevelStatements *statements, const char *name) {
  u32 number = map_get(&statements->numbers, text_of(name));
  return number ? statements->named.items[number - 1] : NULL;
}

StatementNode *insert_node(TopLevelStatements *statements, StatementNode *after,
                           Statement statement) {
  StatementNode *node = NEW(StatementNode);
  *node = (StatementNode){statement, .next = after->next};
  after->next = node;
  if (statements->tail == after)
    statements->tail = node;
  return node;
}

StatementNode *register_output(TopLevelStatements *statements, StatementNode *node, u8 traits) {
  node->traits = traits;
  StatementNode **first =
      MAP_ITEM(&statements->numbers, &statements->named, text_of(output_at(node)->name));
  *first = *first ? *first : node;
  return node;
}

static bool moves_dot(const StatementNode *node) {
  return node->statement.kind == STATEMENT_ASSIGNMENT && !node->statement.assignment->symbol;
}

StatementNode *gap_after(const TopLevelStatements *statements, StatementNode *output) {
  // The script's first assignment to `.` sets where the program starts, so nothing goes before it.
  bool skips_first_move = output == statements->head;
  StatementNode *node = output, *before_move = NULL;
  for (; node->next && !output_at(node->next); node = node->next) {
    if (!moves_dot(node->next))
      continue;
    before_move = before_move || skips_first_move ? before_move : node;
    skips_first_move = false;
  }
  bool next_is_alloc = node->next && (!node->next->traits || node->next->traits & TRAIT_ALLOC);
  return before_move && next_is_alloc ? before_move : node;
}

// Grouping orphans

// Orphans that go into one output section.
typedef struct {
  const char *name;
  u32 type, flags;
  u8 traits;
  IdList sections;
  bool is_unique; // The group is one section, which must have an output section to itself.
} OrphanGroup;

typedef VEC(OrphanGroup) OrphanGroups;

typedef enum {
  KIND_CODE,
  KIND_RODATA,
  KIND_NOTES,
  KIND_DATA,
  KIND_BSS,
  KIND_TDATA,
  KIND_TBSS,
  KIND_LARGE_RODATA,
  KIND_LARGE_DATA,
  KIND_LARGE_BSS,
  KIND_NON_ALLOC,
  KIND_COUNT,
} OrphanKind;

// The output section that orphans of each kind follow, if the script has it.
static const char *const usual_outputs[KIND_COUNT] = {
    [KIND_CODE] = ".text",
    [KIND_RODATA] = ".rodata",
    [KIND_NOTES] = ".note.gnu.build-id",
    [KIND_DATA] = ".data",
    [KIND_BSS] = ".bss",
    [KIND_TDATA] = ".tdata",
    [KIND_TBSS] = ".tbss",
    [KIND_LARGE_RODATA] = ".lrodata",
    [KIND_LARGE_DATA] = ".ldata",
    [KIND_LARGE_BSS] = ".lbss",
    [KIND_NON_ALLOC] = ".comment",
};

typedef struct {
  TopLevelStatements *statements;
  const InputSections *sections;
  const Liveness *liveness;
  const ElfOptions *options;
  StatementNode *latest[KIND_COUNT]; // The last output section that was added for each kind.
} OrphanPlacer;

static bool is_orphan(const void *context, SectionId id) {
  const OrphanPlacer *placer = context;
  return placer->sections->rules[id] == ORPHAN && placer->liveness->live[id];
}

// --unique asks for separate output sections. Under -r an SHF_LINK_ORDER section gets one too, so
// that a later link can discard it together with the section that it is linked to.
static bool needs_own_output(const ElfOptions *options, const InputSection *section) {
  return is_unique_section(options, section) || (section->linked_to && is_relocatable(options)) ||
         (options->unique_orphans && section->file != INTERNAL_FILE);
}

// Returns the name of an orphan's output section. That is the orphan's own name, except for common
// symbols and two synthetic sections.
static const char *output_name_for(const InputSections *sections, SectionId id) {
  const char *name = sections->all[id].name;
  if (id == synthetic_section_id(sections, SYN_RELA_IPLT))
    return sections->all[synthetic_section_id(sections, SYN_RELA_PLT)].name;
  return id == synthetic_section_id(sections, SYN_DYNBSS) || equal(name, "COMMON") ? ".bss" : name;
}

static OrphanGroups group_orphans(const OrphanPlacer *placer) {
  OrphanGroups groups = {0};
  Map numbers = {0};
  IdList orphans = parallel_filter(placer->sections->limit, is_orphan, placer);
  EACH(id, orphans) {
    const InputSection *section = &placer->sections->all[*id];
    const char *name = output_name_for(placer->sections, *id);
    bool is_unique = needs_own_output(placer->options, section);
    if (is_unique)
      PUSH(&groups, (OrphanGroup){0});
    OrphanGroup *group =
        is_unique ? &groups.items[groups.count - 1] : MAP_ITEM(&numbers, &groups, text_of(name));
    if (!group->name)
      *group = (OrphanGroup){.name = name, .type = section->type, .is_unique = is_unique};
    group->flags |= section->flags;
    group->traits |= placer->sections->traits[*id];
    PUSH(&group->sections, *id);
  }
  return groups;
}

// Choosing a position

static OrphanKind kind_of(const OrphanGroup *group, const TopLevelStatements *statements) {
  bool is_bss = !(group->traits & TRAIT_HAS_BYTES);
  bool is_large =
      group->flags & SHF_X86_64_LARGE && find_node(statements, usual_outputs[KIND_LARGE_DATA]);
  if (!(group->flags & SHF_ALLOC))
    return KIND_NON_ALLOC;
  if (group->flags & SHF_TLS)
    return is_bss ? KIND_TBSS : KIND_TDATA;
  if (group->type == SHT_NOTE)
    return KIND_NOTES;
  if (is_bss)
    return is_large ? KIND_LARGE_BSS : KIND_BSS;
  if (group->flags & SHF_WRITE)
    return is_large ? KIND_LARGE_DATA : KIND_DATA;
  if (group->flags & SHF_EXECINSTR)
    return KIND_CODE;
  return is_large ? KIND_LARGE_RODATA : KIND_RODATA;
}

// Returns the last output section whose traits equal `traits` in the bits of `mask`, or NULL.
static StatementNode *find_last(const TopLevelStatements *statements, u8 traits, u8 mask) {
  StatementNode *found = NULL;
  for (StatementNode *node = statements->head; node; node = node->next)
    if (node->traits && !((node->traits ^ traits) & mask))
      found = node;
  return found;
}

// One PT_TLS must cover all thread-local sections, so they have to be adjacent, with .tbss last. If
// there are none yet, the first follows the last alloc section that has contents.
static StatementNode *find_tls_neighbour(const TopLevelStatements *statements, u8 traits) {
  const u8 data = TRAIT_ALLOC | TRAIT_HAS_BYTES;
  StatementNode *found = NULL;
  for (StatementNode *node = statements->head; node; node = node->next) {
    bool is_tls = node->traits & TRAIT_TLS, had_tls = found && found->traits & TRAIT_TLS;
    if (is_tls ? traits & ~node->traits & TRAIT_HAS_BYTES : had_tls && node->traits)
      break;
    if (is_tls || (node->traits & data) == data)
      found = node;
  }
  return found;
}

// Looks for an output section with the same traits, and then for ever looser matches.
static StatementNode *find_most_alike(const TopLevelStatements *statements, u8 traits) {
  if (traits & TRAIT_TLS)
    return find_tls_neighbour(statements, traits);
  const u8 all = TRAIT_ALLOC | TRAIT_HAS_BYTES | TRAIT_WRITABLE | TRAIT_CODE | TRAIT_TLS;
  u8 loose = TRAIT_ALLOC;
  if (traits & TRAIT_CODE)
    loose = all & ~TRAIT_WRITABLE;
  else if (!(traits & TRAIT_WRITABLE))
    loose = TRAIT_ALLOC | TRAIT_HAS_BYTES | TRAIT_WRITABLE;
  else if (traits & TRAIT_HAS_BYTES)
    loose = TRAIT_ALLOC | TRAIT_HAS_BYTES | TRAIT_TLS;
  const u8 type = TRAIT_HAS_BYTES | TRAIT_SPECIAL_TYPE;
  const u8 masks[] = {all | type, loose | type, all, loose};
  StatementNode *found = NULL;
  for (u32 i = 0; i < COUNT_OF(masks) && !found; i++)
    found = find_last(statements, traits, masks[i]);
  return found;
}

// Returns the node that the first orphans of a kind follow.
static StatementNode *find_predecessor(const TopLevelStatements *statements,
                                       const OrphanGroup *group, OrphanKind kind) {
  StatementNode *predecessor = find_node(statements, usual_outputs[kind]);
  if (!predecessor && kind == KIND_NOTES)
    predecessor = find_node(statements, ".interp");
  if (!predecessor && kind != KIND_NON_ALLOC)
    predecessor = find_most_alike(statements, group->traits);
  // GNU ld counts .text as read-only, even if the script puts variables in it.
  if (!predecessor && kind == KIND_RODATA)
    predecessor = find_node(statements, usual_outputs[KIND_CODE]);
  return predecessor ? predecessor : kind == KIND_NON_ALLOC ? statements->tail : statements->head;
}

static void inherit_memory(OutputStatement *output, const OutputStatement *predecessor) {
  if (!output->region.name && !output->vma) {
    output->region = predecessor->region;
    if (!output->lma_region.name && !output->lma)
      output->lma_region = predecessor->lma_region;
  }
  if (!output->phdrs.count)
    output->phdrs = predecessor->phdrs;
}

static StatementNode *add_output(OrphanPlacer *placer, const OrphanGroup *group,
                                 OutputStatement description) {
  TopLevelStatements *statements = placer->statements;
  OutputStatement *output = NEW_COPY(description);
  Statement statement = {STATEMENT_OUTPUT, .output = output};
  OrphanKind kind = kind_of(group, statements);
  // A section that has its address from --section-start goes first in the list, so that the
  // sections which would have followed it keep their addresses.
  if (find_start(&placer->options->section_start, group->name))
    return insert_node(statements, statements->head, statement);
  // A non-alloc section goes at the very end, because the script's last assignments are meant to
  // follow its own last section.
  if (kind == KIND_NON_ALLOC && !find_node(statements, usual_outputs[kind]))
    return insert_node(statements, statements->tail, statement);

  StatementNode *latest = placer->latest[kind],
                *predecessor = latest ? latest : find_predecessor(statements, group, kind);
  if (output_at(predecessor) && kind != KIND_NON_ALLOC)
    inherit_memory(output, output_at(predecessor));
  return placer->latest[kind] = insert_node(
             statements, latest ? latest : gap_after(statements, predecessor), statement);
}

// Gives a position to a description from OVERWRITE_SECTIONS, by the traits of what it selects.
static void place_description(OrphanPlacer *placer, const StatementNode *unplaced) {
  u8 traits = unplaced->traits;
  OrphanGroup group = {
      .name = output_at(unplaced)->name,
      .flags = (traits & TRAIT_ALLOC ? SHF_ALLOC : 0) | (traits & TRAIT_WRITABLE ? SHF_WRITE : 0) |
               (traits & TRAIT_CODE ? SHF_EXECINSTR : 0) | (traits & TRAIT_TLS ? SHF_TLS : 0),
      .traits = traits};
  register_output(placer->statements, add_output(placer, &group, *output_at(unplaced)), traits);
}

// Placing and reporting

static const char *file_of_section(const OrphanPlacer *placer, SectionId id) {
  return file_name(placer->sections->resolution->files[placer->sections->all[id].file].file);
}

// Implements --orphan-handling=warn and --orphan-handling=error.
static void report_orphans(const OrphanPlacer *placer, const OrphanGroup *group) {
  OrphanHandling handling = placer->options->orphan_handling;
  EACH(id, group->sections) {
    const InputSection *section = &placer->sections->all[*id];
    if (section->file != INTERNAL_FILE && !group->is_unique)
      (handling == ORPHANS_REFUSED ? report_error : report_warning)(
          *id, "%s: no rule of the linker script places section %s", file_of_section(placer, *id),
          section->name);
  }
}

// Returns the group's first section that has a non-zero byte or a relocation, or 0.
static SectionId first_with_contents(const OrphanPlacer *placer, const OrphanGroup *group) {
  EACH(id, group->sections) {
    const InputSection *section = &placer->sections->all[*id];
    for (u64 i = 0; section->data && i < section->size; i++)
      if (section->data[i] || section->reloc_count)
        return *id;
  }
  return 0;
}

static bool has_rules(const OutputStatement *output) {
  EACH(statement, output->body)
    if (statement->kind == STATEMENT_RULE)
      return true;
  return false;
}

// Orphans do not join the script's output section of their name if they would lose their contents
// there, as they would under NOLOAD. The exception is a section with no rules, such as `.noinit
// (NOLOAD) : {}`, which can only be meant for its orphans.
static bool may_join(const OrphanPlacer *placer, const OrphanGroup *group,
                     const StatementNode *node) {
  const OutputStatement *output = output_at(node);
  const u8 alloc_bytes = TRAIT_ALLOC | TRAIT_HAS_BYTES;
  if (output->type == OUTPUT_AS_INPUTS || (group->traits & alloc_bytes) != alloc_bytes ||
      !has_rules(output))
    return true;
  SectionId filled = first_with_contents(placer, group);
  if (filled)
    report_warning(filled,
                   "%s: section %s has contents, so it is placed apart from the script's %s, which "
                   "is not loaded\n"
                   "  to put it there without them, name it in a rule of that section",
                   file_of_section(placer, filled), group->name, group->name);
  return !filled;
}

void place_orphans(TopLevelStatements *statements, const InputSections *sections,
                   const Liveness *liveness, const ElfOptions *options) {
  OrphanPlacer placer = {
      .statements = statements, .sections = sections, .liveness = liveness, .options = options};
  EACH(unplaced, statements->unplaced)
    place_description(&placer, unplaced);
  OrphanGroups groups = group_orphans(&placer);
  EACH(group, groups) {
    StatementNode *node = group->is_unique ? NULL : find_node(statements, group->name);
    if (!node || !may_join(&placer, group, node))
      node = add_output(&placer, group, (OutputStatement){.name = group->name});
    node->orphans = group->sections;
    // Most synthetic sections will turn out empty, so they must not attract later orphans. Nor may
    // gateways, whose memory untrusted code can call.
    node->traits |= group->sections.items[0] < sections->first_generated ? group->traits : 0;
    if (options->orphan_handling >= ORPHANS_REPORTED)
      report_orphans(&placer, group);
  }
}
