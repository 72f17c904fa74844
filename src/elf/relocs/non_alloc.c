// Applies the relocations of non-alloc sections, which are mostly debug information.
//
// These sections are not in memory at run time, so they never need a GOT entry or a dynamic
// relocation, and the scan skips them. Their relocations are therefore checked here. They may refer
// to code that has been discarded, and such a field gets a *tombstone*: a value that debuggers take
// to mean "no address".
#include "elf/relocs/apply.h"
#include "elf/sections/icf.h"

typedef struct {
  u64 value;
  bool covers_folded;     // The value is also for a section that ICF has folded.
  bool covers_redirected; // It is also for one that another object's copy replaces: see comdat.h.
} Tombstone;

// The last rule of -z dead-reloc-in-nonalloc that matches wins. As in lld, it also covers folded
// functions, except in .debug_line, which must keep their lines for breakpoints to work.
static Tombstone choose_tombstone(const Link *link, const InputSection *section) {
  const ElfOptions *options = link->options;
  bool is_name_index = equal(section->name, ".debug_names");
  // --debug-names finds the discarded type units by their usual tombstone.
  bool follows_rules = !is_alloc(section) && !(is_name_index && options->debug_names);
  for (u32 i = options->z_dead_reloc_in_nonalloc.count; follows_rules && i--;) {
    const TombstoneRule *rule = &options->z_dead_reloc_in_nonalloc.items[i];
    if (glob_matches(&rule->sections, section->name))
      return (Tombstone){rule->value, .covers_folded = !equal(section->name, ".debug_line"),
                         .covers_redirected = is_name_index};
  }
  // A name index refers to units, and 0 is the offset of the first one. Its entries hold only for
  // its own object's copy of a type unit, since another copy may have its DIEs at other offsets.
  if (is_name_index)
    return (Tombstone){UINT64_MAX, .covers_redirected = true};
  // The tombstone is 0, except that in these two sections a pair of zeros ends a list.
  return (Tombstone){.value = equal(section->name, ".debug_loc") ||
                              equal(section->name, ".debug_ranges")};
}

// A narrow field gets the low bits of the value.
u64 tombstone_for(const RelocContext *context, const ElfRela *reloc) {
  u64 value = choose_tombstone(context->link, context->section).value;
  u32 width = look_up_reloc(&context->link->target->relocs, reloc->r_type).width;
  return width < 8 ? value & (((u64)1 << 8 * width) - 1) : value;
}

static bool is_dead(const RelocContext *context, Tombstone tombstone, Symbol symbol) {
  const Link *link = context->link;
  if (LIKELY(!tombstone.covers_folded && !tombstone.covers_redirected) ||
      symbol.kind != SYMBOL_IN_SECTION)
    return symbol.kind == SYMBOL_DISCARDED;
  return (tombstone.covers_folded &&
          written_section(link->folding, symbol.section) != symbol.section) ||
         (tombstone.covers_redirected &&
          link->sections->all[symbol.section].file != context->section->file);
}

// The mergeable section that most of the relocations point into, which is usually .debug_str.
typedef struct {
  u32 symbol; // The index of its section symbol, or UINT32_MAX if there is no such section.
  const MergeableSection *section;
} MainStrings;

// Picks the largest mergeable section that the first few relocations refer to.
static MainStrings find_main_strings(const RelocContext *context) {
  enum { SAMPLE_SIZE = 32 };
  MainStrings largest = {UINT32_MAX, NULL};
  for (u32 i = 0; i < min(context->reloc_count, SAMPLE_SIZE); i++) {
    u32 index = context->relocs[i].r_sym;
    if (index >= context->view->table.first_global)
      continue;
    Symbol symbol = own_symbol(context->view, index);
    const MergeableSection *mergeable =
        symbol.flags & IS_SECTION && !symbol.value
            ? mergeable_section_of(context->link->merged, symbol.section)
            : NULL;
    if (mergeable && (!largest.section || mergeable->size > largest.section->size))
      largest = (MainStrings){index, mergeable};
  }
  if (largest.section && context->reloc_count > largest.section->size / 256)
    prefetch_map(largest.section);
  return largest;
}

// Turns `value` from S + A into the result of the kind's formula. Returns false if there is nothing
// to store.
static bool apply_formula(const RelocContext *context, const ElfRela *reloc, RelocKind kind,
                          u64 *value) {
  switch (kind) {
  case R_PC:
  case R_PC_DYNAMIC:
    *value -= context->address + reloc->r_offset;
    return true;
  case R_DTPOFF:
    *value -= context->addresses->dtp;
    return true;
  case R_ADD_SUB:
    context->link->target->apply_add_sub(
        context, reloc, look_up_reloc(&context->link->target->relocs, reloc->r_type));
    return false;
  case R_GOTREL:
    *value -= context->addresses->got_base;
    return true;
  case R_GOT_BASE_PC:
    *value = context->addresses->got_base + reloc->r_addend - (context->address + reloc->r_offset);
    return true;
  case R_SIZE:
    *value = size_of_symbol(context, reloc) + reloc->r_addend;
    return true;
  case R_UNKNOWN:
    report_bad_reloc(context, reloc, explain_unknown_reloc(context->link->target, reloc->r_type));
    return false;
  default:
    if (kind != R_NONE)
      report_bad_reloc(context, reloc, "is not possible in a section that is not loaded");
    return false;
  }
}

// Returns false if the relocation is damaged, in which case the section's others are not read.
static bool relocate_one(const RelocContext *context, const ElfRela *reloc, RelocType type,
                         Tombstone tombstone) {
  bool has_symbol = reloc->r_sym < context->view->table.count;
  if (UNLIKELY(!has_symbol || !fits(reloc->r_offset, type.width, context->end))) {
    report_bad_reloc(context, reloc, has_symbol ? "lies outside its section" : "has no symbol");
    return false;
  }
  // No relocation for an instruction is allowed here. R_BRANCH makes apply_formula report that.
  if (UNLIKELY(type.form) && type.kind != R_ADD_SUB)
    type.kind = R_BRANCH;
  Symbol symbol = symbol_for(context, reloc);
  u64 value = symbol.value + reloc->r_addend;
  if (UNLIKELY(type.kind != R_ABS && type.kind != R_ABS_WORD) &&
      !apply_formula(context, reloc, type.kind, &value))
    return true;
  if (!is_dead(context, tombstone, symbol))
    store_field(context, reloc, type, field_of(context, reloc), value);
  else if (type.width == 8)
    store64(field_of(context, reloc), tombstone.value);
  else
    memcpy(field_of(context, reloc), &tombstone.value, type.width);
  return true;
}

// This loop takes most of the time in linking a debug build, so offsets into the main strings have
// a fast path. The shorter that path is, the more of its cache misses the CPU can overlap.
void relocate_non_alloc(RelocContext *context) {
  const RelocTable types = context->link->target->relocs;
  u32 offset_type = context->link->target->offset_reloc;
  Tombstone tombstone = choose_tombstone(context->link, context->section);
  u64 size = context->end;
  MainStrings strings = find_main_strings(context);
  const MergeableSection mergeable = strings.section ? *strings.section : (MergeableSection){0};
  const u64 *addresses = context->link->layout->section_addresses;
  u8 *out = context->image->data + context->file_offset;
  for (const ElfRela *reloc = context->relocs, *end = reloc + context->reloc_count; reloc < end;
       reloc++) {
    if (reloc->r_sym == strings.symbol && reloc->r_type == offset_type &&
        (u64)reloc->r_addend < mergeable.size && fits(reloc->r_offset, 4, size)) {
      u64 value = merged_address(&mergeable, addresses, reloc->r_addend);
      store32(out + reloc->r_offset, value);
      if (LIKELY(value <= UINT32_MAX))
        continue;
    }
    if (!relocate_one(context, reloc, look_up_reloc(&types, reloc->r_type), tombstone))
      return;
  }
}
