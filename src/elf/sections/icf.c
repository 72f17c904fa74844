// ELF's part in identical code folding (ICF), which passes/icf.h explains. This file finds the
// sections whose addresses are significant, chooses the candidates, and describes each to the core.
#include "elf/sections/icf.h"

#include "base/atomic.h"
#include "base/parallel.h"
#include "base/reader.h"
#include "elf/layout/plan.h"
#include "elf/relocs/references.h"
#include "elf/sections/eh_frame.h"
#include "elf/sections/gc.h"
#include "elf/sections/merge_strings.h"
#include "passes/icf.h"

#include <stdio.h>

// Address significance

// The arrays are indexed by SectionId. A symbol that is in no section marks the unused entry 0.
typedef struct {
  const Link *link;
  bool *is_significant; // The program may compare the section's address with another.
  bool *is_kept_unique; // No mode may fold the section.
  bool *is_candidate;
} Eligibility;

static void mark_section(const Eligibility *eligibility, SectionId id) {
  STORE_RELAXED(&eligibility->is_significant[id], true);
}

static void mark_symbol(const Eligibility *eligibility, const SymbolView *view, u64 index) {
  if (index < view->table.count)
    mark_section(eligibility, symbol_by_index(eligibility->link->symbols, view, index).section);
}

// Any reference other than a branch may take its target's address.
static void mark_reloc_targets(const Eligibility *eligibility, const SymbolView *view,
                               const InputSection *section) {
  const Target *target = eligibility->link->target;
  for (u32 i = 0; i < section->reloc_count; i++)
    if (!(section->flags & SHF_EXECINSTR) || !target->is_branch(section->data, &section->relocs[i]))
      mark_symbol(eligibility, view, section->relocs[i].r_sym);
}

// The assembler leaves no relocation for a reference to a static function in the same section. Only
// the instructions can show that such a function takes its own address.
static void mark_self_reference(const Eligibility *eligibility, SectionId id) {
  const InputSection *section = &eligibility->link->sections->all[id];
  const Target *target = eligibility->link->target;
  if (section->flags & SHF_EXECINSTR && section->data && target->takes_own_address &&
      target->takes_own_address((Bytes){section->data, section->size}))
    mark_section(eligibility, id);
}

// For the same reason, functions that share a section may take each other's addresses unseen.
static void mark_sections_with_several_functions(const Eligibility *eligibility,
                                                 const SymbolView *view) {
  for (u32 i = 1; i < view->table.count; i++) {
    Symbol symbol = without_isa_bit(eligibility->link->target, own_symbol(view, i));
    if (symbol.flags & IS_FUNCTION && symbol.value)
      mark_section(eligibility, symbol.section);
  }
}

// Compilers put the jump tables of `.text.f` just after it, in `.rodata.f`. That section cannot
// hold a variable, because the file's `f` is a function. The exception is a suffix such as `.hot`,
// which is not a function's name.
static bool is_jump_table(const InputSections *sections, SectionId id) {
  const InputSection *table = &sections->all[id], *code = table - 1;
  return code->flags & SHF_EXECINSTR && code->file == table->file &&
         starts_with(table->name, ".rodata.") &&
         ends_with(code->name, table->name + strlen(".rodata")) &&
         !matches_one_of(code->name, ".text.hot .text.unlikely .text.startup .text.exit");
}

// Any data section of the file may be a variable whose address is compared, even if `strip` has
// removed its symbol. The same goes for the data in other files that this file refers to.
static void mark_data(const Eligibility *eligibility, const SymbolView *view) {
  const Link *link = eligibility->link;
  const InputSections *sections = link->sections;
  for (u32 i = 1; i < view->section_count; i++) {
    SectionId id = view->sections[i];
    if (link->liveness->live[id] &&
        (sections->traits[id] & (TRAIT_ALLOC | TRAIT_CODE)) == TRAIT_ALLOC &&
        !is_jump_table(sections, id))
      mark_section(eligibility, id);
  }
  for (u32 i = view->table.first_global; i < view->table.count; i++) {
    SectionId id = symbol_by_index(link->symbols, view, i).section;
    if (!(sections->traits[id] & TRAIT_CODE))
      mark_section(eligibility, id);
  }
}

static void mark_code(const Eligibility *eligibility, const SymbolView *view) {
  const Link *link = eligibility->link;
  mark_sections_with_several_functions(eligibility, view);
  for (u32 i = 1; i < view->section_count; i++) {
    SectionId id = view->sections[i];
    const InputSection *section = &link->sections->all[id];
    if (link->liveness->live[id] && is_alloc(section) && section->kind == SECTION_PLAIN) {
      mark_reloc_targets(eligibility, view, section);
      mark_self_reference(eligibility, id);
    }
  }
}

// Clang lists the indexes of a file's address-significant symbols in .llvm_addrsig, as ULEB128
// numbers (LLVM Extensions, "SHT_LLVM_ADDRSIG Section"). Without that list, weld assumes the worst.
static void mark_file(void *context, FileId id) {
  const Eligibility *eligibility = context;
  const Link *link = eligibility->link;
  const ElfFile *file = elf_file(link->resolution, id);
  const SymbolView *view = &link->symbols->views[id];
  if (file->addrsig) {
    for (Reader list = {.rest = section_bytes(file, file->addrsig)}; list.rest.size;)
      mark_symbol(eligibility, view, read_unsigned(&list));
    return;
  }
  mark_data(eligibility, view);
  if (link->options->icf == ICF_SAFE)
    mark_code(eligibility, view);
}

// weld cannot see what is done with the address of a symbol that is used outside the link.
static void mark_external_symbols(void *context, u32 begin, u32 end) {
  const Eligibility *eligibility = context;
  const Symbols *symbols = eligibility->link->symbols;
  for (SymbolId id = begin; id < end; id++) {
    Symbol symbol = symbols->globals[id];
    if (symbol.flags & IS_EXPORTED ||
        symbols->resolution->resolved[id].flags & SEEN_ON_COMMAND_LINE)
      mark_section(eligibility, symbol.section);
  }
}

// Choosing the candidates

// An SHF_LINK_ORDER section holds metadata about the section that it is linked to. The comparison
// covers only unwind entries, so a section with any other metadata must not be folded.
static void keep_link_order_targets_unique(void *context, u32 begin, u32 end) {
  const Eligibility *eligibility = context;
  const Link *link = eligibility->link;
  for (SectionId id = begin; id < end; id++) {
    const InputSection *section = &link->sections->all[id];
    if (section->linked_to && link->liveness->live[id] && is_alloc(section) &&
        section->kind != SECTION_EXIDX)
      STORE_RELAXED(&eligibility->is_kept_unique[section->linked_to], true);
  }
}

static void keep_named_symbols_unique(const Eligibility *eligibility) {
  const Link *link = eligibility->link;
  EACH(name, link->options->keep_unique) {
    SymbolId id = find_symbol(link->resolution, text_of(*name));
    if (!id)
      report_warning(0, "--keep-unique: there is no symbol %s", *name);
    eligibility->is_kept_unique[link->symbols->globals[id].section] = true;
  }
}

static bool is_exception_table(const InputSection *section) {
  return starts_with(section->name, ".gcc_except_table") ||
         starts_with(section->name, ".ARM.extab");
}

// --icf=all gives up unique addresses for functions, but not for data. Only the unwinder reads an
// exception table, and it never compares the addresses of two.
static bool may_share_address(const Eligibility *eligibility, SectionId id) {
  const InputSection *section = &eligibility->link->sections->all[id];
  const ElfOptions *options = eligibility->link->options;
  if (section->flags & SHF_EXECINSTR)
    return options->icf == ICF_ALL || options->ignore_function_address_equality ||
           !eligibility->is_significant[id];
  return options->ignore_data_address_equality || !eligibility->is_significant[id] ||
         is_exception_table(section);
}

// Whether the section has a name that compilers give to code or to constants.
static bool has_standard_name(const InputSection *section) {
  if (section->flags & SHF_WRITE)
    return starts_with(section->name, ".data.rel.ro");
  if (section->flags & SHF_EXECINSTR)
    return starts_with(section->name, ".text");
  return starts_with(section->name, ".rodata") || is_exception_table(section);
}

// GC roots and sections with custom names are left out, because a program may find them by their
// position, as it does the entries of an array, and not through a symbol.
static void mark_candidates(void *context, u32 begin, u32 end) {
  const Eligibility *eligibility = context;
  const Link *link = eligibility->link;
  for (SectionId id = begin; id < end; id++) {
    const InputSection *section = &link->sections->all[id];
    if (!link->liveness->live[id] || section->kind != SECTION_PLAIN || !is_alloc(section) ||
        !section->data || !section->size || section->size > UINT32_MAX || section->is_gc_root ||
        section->linked_to || eligibility->is_kept_unique[id])
      continue;
    eligibility->is_candidate[id] =
        has_standard_name(section) && may_share_address(eligibility, id);
  }
}

static bool is_set(const void *flags, u32 index) { return ((const bool *)flags)[index]; }

static IdList find_candidates(const Link *link) {
  u32 limit = link->sections->limit;
  Eligibility eligibility = {.link = link,
                             .is_significant = NEW_ARRAY(bool, limit),
                             .is_kept_unique = NEW_ARRAY(bool, limit),
                             .is_candidate = NEW_ARRAY(bool, limit)};
  parallel_for(link->resolution->file_count, mark_file, &eligibility);
  parallel_ranges(link->symbols->global_limit, FINE_GRAIN, mark_external_symbols, &eligibility);
  parallel_ranges(limit, FINE_GRAIN, keep_link_order_targets_unique, &eligibility);
  keep_named_symbols_unique(&eligibility);
  parallel_ranges(limit, FINE_GRAIN, mark_candidates, &eligibility);
  return parallel_filter(limit, is_set, eligibility.is_candidate);
}

// Describing a section

// Two functions with the same code may still handle exceptions differently, so a function's
// description includes its FDE, or on Arm its .ARM.exidx section. The arrays are indexed by
// SectionId.
typedef struct {
  const Link *link;
  const EhRecord **fdes;
  SectionId *exidx_sections; // NULL if the processor has none.
  bool *has_several_fdes;    // Or several of those sections.
} Describer;

static void find_exidx_sections(void *context, u32 begin, u32 end) {
  const Describer *describer = context;
  const InputSections *sections = describer->link->sections;
  for (SectionId id = begin; id < end; id++) {
    SectionId code = sections->kinds[id] == SECTION_EXIDX ? sections->all[id].linked_to : 0;
    if (code && __atomic_exchange_n(&describer->exidx_sections[code], id, __ATOMIC_RELAXED))
      STORE_RELAXED(&describer->has_several_fdes[code], true);
  }
}

static void find_fdes(void *context, u32 index) {
  const Describer *describer = context;
  EACH(fde, describer->link->eh_frames->inputs[index].fdes)
    if (__atomic_exchange_n(&describer->fdes[fde->function], fde, __ATOMIC_RELAXED))
      STORE_RELAXED(&describer->has_several_fdes[fde->function], true);
}

// The part of a relocation that must be equal in identical sections.
typedef struct {
  u64 offset, addend;
  u64 value; // The target's offset in its section.
  // A SectionId if `symbol_kind` is SYMBOL_IN_SECTION, and otherwise a SymbolId. It is 0 if there
  // is no symbol, or if the target is an edge for the core to compare.
  u32 target;
  u16 type, symbol_kind;
} RelocKey;

_Static_assert(sizeof(RelocKey) == 32, "keys are compared as bytes, so they must have no padding");

// The relocation's offset is taken from `base`.
static void describe_reloc(const Link *link, const SymbolView *view, const ElfRela *reloc, u64 base,
                           IcfDescription *description) {
  Symbol symbol = symbol_by_index(link->symbols, view, reloc->r_sym);
  RelocKind kind = look_up_reloc(&link->target->relocs, reloc->r_type).kind;
  const MergeableSection *mergeable = mergeable_section_of(link->merged, symbol.section);
  RelocKey key = {.offset = reloc->r_offset - base,
                  .addend = reloc->r_addend,
                  .type = reloc->r_type,
                  .symbol_kind = SYMBOL_UNUSED};
  if (!reloc->r_sym) {
    key.target = 0;
  } else if (symbol.kind != SYMBOL_IN_SECTION || is_called_through_plt(symbol) || kind == R_SIZE) {
    // The result does not follow from a position in a section, so only the same symbol will do.
    key.target = id_in(view, reloc->r_sym);
  } else if (mergeable) {
    // Equal strings have one place by now. With a section symbol, the addend selects the string.
    u64 into_section = symbol.flags & IS_SECTION ? reloc->r_addend : 0;
    MergedPlace place = merged_place(mergeable, (i64)(symbol.value + into_section));
    key.symbol_kind = SYMBOL_IN_SECTION;
    key.target = place.section;
    key.value = place.offset;
    key.addend -= into_section;
  } else {
    key.symbol_kind = SYMBOL_IN_SECTION;
    key.target = add_icf_edge(description, symbol.section) ? 0 : symbol.section;
    key.value = symbol.value;
  }
  append(&description->fixed, &key, sizeof key);
}

// A record's length, CIE pointer and padding say nothing about the function, and are left out.
static void describe_eh_record(const Link *link, const EhRecord *record,
                               IcfDescription *description) {
  const InputSection *section = &link->sections->all[record->section];
  u32 size = record->size - EH_PC_BEGIN_OFFSET;
  const u8 *data = section->data + record->offset + EH_PC_BEGIN_OFFSET;
  while (size && !data[size - 1])
    size--;
  u32 counts[] = {size, record->reloc_count};
  append(&description->fixed, counts, sizeof counts);
  append(&description->fixed, data, size);
  for (u32 i = 0; i < record->reloc_count; i++)
    describe_reloc(link, &link->symbols->views[section->file],
                   &section->relocs[record->first_reloc + i], record->offset, description);
}

static void describe_relocs(const Link *link, const InputSection *section,
                            IcfDescription *description) {
  for (u32 i = 0; i < section->reloc_count; i++)
    describe_reloc(link, &link->symbols->views[section->file], &section->relocs[i], 0, description);
}

static void describe_exidx(const Link *link, const InputSection *section,
                           IcfDescription *description) {
  u32 counts[] = {section->size, section->reloc_count};
  append(&description->fixed, counts, sizeof counts);
  append(&description->fixed, section->data, section->size);
  describe_relocs(link, section, description);
}

static void describe_section(const void *context, SectionId id, IcfDescription *description) {
  const Describer *describer = context;
  const Link *link = describer->link;
  const InputSection *section = &link->sections->all[id];
  u32 header[] = {
      link->plan->section_steps[id], // Folding must not undo a linker script's placement.
      spill_number_of(link->plan, id),
      section->flags & (SHF_WRITE | SHF_EXECINSTR),
      section->reloc_count,
      describer->has_several_fdes[id] ? id : 0, // Only one FDE is compared, so this stays unique.
  };
  append(&description->fixed, header, sizeof header);
  describe_relocs(link, section, description);
  if (describer->exidx_sections && describer->exidx_sections[id])
    describe_exidx(link, &link->sections->all[describer->exidx_sections[id]], description);
  const EhRecord *fde = describer->fdes[id];
  if (fde) {
    describe_eh_record(link, fde, description);
    describe_eh_record(link, &link->eh_frames->inputs[fde->input_index].cies.items[fde->cie],
                       description);
  }
}

static Text section_contents(const void *context, SectionId id) {
  const Describer *describer = context;
  const InputSection *section = &describer->link->sections->all[id];
  return (Text){(const char *)section->data, section->size};
}

static u32 section_align_log2(const void *context, SectionId id) {
  const Describer *describer = context;
  return describer->link->sections->all[id].align_log2;
}

// Folding

static const SectionId *find_leaders(const Link *link, IdList candidates) {
  u32 limit = link->sections->limit;
  Describer describer = {.link = link,
                         .fdes = NEW_SHARED_ARRAY(const EhRecord *, limit),
                         .has_several_fdes = NEW_ARRAY(bool, limit)};
  parallel_for(link->eh_frames->input_count, find_fdes, &describer);
  if (link->target->exidx.type) {
    describer.exidx_sections = NEW_SHARED_ARRAY(SectionId, limit);
    parallel_ranges(limit, FINE_GRAIN, find_exidx_sections, &describer);
  }
  return find_icf_leaders(&(IcfGraph){.format = &describer,
                                      .section_limit = limit,
                                      .candidates = candidates,
                                      .contents = section_contents,
                                      .describe = describe_section,
                                      .align_log2 = section_align_log2});
}

static void print_section(const InputSections *sections, const char *action, SectionId id) {
  const InputSection *section = &sections->all[id];
  printf("%s section %s:(%s)\n", action, file_name(sections->resolution->files[section->file].file),
         section->name);
}

// --print-icf-sections has the same format as in lld.
static void print_icf_sections(const InputSections *sections, IdList candidates,
                               const SectionId *leaders) {
  IdList *folded_into = NEW_ARRAY(IdList, sections->limit);
  EACH(id, candidates)
    if (leaders[*id])
      PUSH(&folded_into[leaders[*id]], *id);
  EACH(leader, candidates) {
    if (folded_into[*leader].count)
      print_section(sections, "selected", *leader);
    EACH(id, folded_into[*leader])
      print_section(sections, "  removing identical", *id);
  }
}

// A folded section takes its SHF_LINK_ORDER sections with it. Otherwise a table such as
// .llvm_bb_addr_map or .stack_sizes would describe the leader's address twice.
static void drop_metadata(const InputSections *sections, const SectionId *leaders,
                          bool *is_written) {
  for (SectionId id = 0; id < sections->limit; id++) {
    SectionId described = sections->all[id].linked_to;
    for (u32 depth = 0; described && depth < MAX_LINK_ORDER_DEPTH; depth++) {
      is_written[id] &= !leaders[described];
      described = sections->all[described].linked_to;
    }
  }
}

const Folding *fold_identical_sections(const Link *link) {
  Folding folding = {.is_written = link->liveness->live};
  if (!link->options->icf)
    return NEW_COPY(folding);
  IdList candidates = find_candidates(link);
  folding.leaders = find_leaders(link, candidates);
  bool *is_written = ENLARGE(link->liveness->live, link->sections->limit, link->sections->limit);
  EACH(id, candidates)
    is_written[*id] = !folding.leaders[*id];
  drop_metadata(link->sections, folding.leaders, is_written);
  folding.is_written = is_written;
  if (link->options->print_icf_sections)
    print_icf_sections(link->sections, candidates, folding.leaders);
  return NEW_COPY(folding);
}
