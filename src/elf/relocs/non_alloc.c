// Applies the relocations of non-alloc sections, which are mostly debug information.
//
// These sections are not in memory at run time, so they never need a GOT entry or a dynamic
// relocation, and the scan skips them. Their relocations are therefore checked here. They may refer
// to code that has been discarded, and such a field gets a *tombstone*: a value that debuggers take
// to mean "no address".
#include "elf/input/crel.h"
#include "elf/relocs/apply.h"
#include "elf/sections/contents.h"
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
  case R_SEGMENT_REL:
    *value = offset_in_segment(context, *value);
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
  Symbol symbol = quick_symbol_for(context, reloc);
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

// Most other relocations are an own symbol's address plus an addend, in 4 or 8 bytes. This applies
// those, moves the indexes of the rest to the front of `indexes`, and returns how many they are.
static u32 relocate_simple(const RelocContext *context, const ElfRela *relocs, u32 *indexes,
                           u32 count) {
  const Target *target = context->link->target;
  const u32 offset_type = target->offset_reloc, word_type = target->dynamic.abs_word,
            symbol_count = context->own_addresses ? context->view->table.count : 0;
  const u64 *addresses = context->own_addresses, end = context->end;
  u8 *out = context->image->data + context->file_offset;
  u32 rest = 0;
  for (u32 i = 0; i < count; i++) {
    ElfRela reloc = relocs[indexes[i]];
    u64 address = reloc.r_sym < symbol_count ? addresses[reloc.r_sym] : 0;
    u64 value = address + reloc.r_addend;
    bool is_narrow = reloc.r_type == offset_type;
    if (UNLIKELY(!((address != 0) & (is_narrow ? value <= UINT32_MAX : reloc.r_type == word_type) &
                   fits(reloc.r_offset, sizeof(u64), end)))) {
      indexes[rest++] = indexes[i];
      continue;
    }
    // The widths alternate unpredictably, so a narrow field is simply stored twice.
    store32(out + reloc.r_offset + (is_narrow ? 0 : 4), value >> 32);
    store32(out + reloc.r_offset, value);
  }
  return rest;
}

// Offsets into the main strings are most of the relocations in a debug build, so they are picked
// out and translated together. The order matters only to R_ADD_SUB, which comes last. Returns false
// if a relocation is damaged.
static bool relocate_batch(const RelocContext *context, u32 count, MainStrings strings,
                           Tombstone tombstone) {
  const Target *target = context->link->target;
  const u64 strings_size = strings.section ? strings.section->size : 0, end = context->end;
  const ElfRela *relocs = context->relocs;
  const u32 offset_type = target->offset_reloc, rest = context->reloc_count;
  u64 values[MERGED_ADDRESS_BATCH];
  u32 picked[MERGED_ADDRESS_BATCH], others[MERGED_ADDRESS_BATCH], picked_count = 0, other_count = 0;
  for (u32 i = 0; i < count; i++) {
    bool is_picked = (relocs[i].r_sym == strings.symbol) & (relocs[i].r_type == offset_type) &
                     ((u64)relocs[i].r_addend < strings_size) & fits(relocs[i].r_offset, 4, end);
    prefetch(&relocs[min(i + MERGED_ADDRESS_BATCH, rest)]);
    values[picked_count] = relocs[i].r_addend;
    picked[picked_count] = others[other_count] = i;
    picked_count += is_picked;
    other_count += !is_picked;
  }
  for (u32 i = 0; context->own_addresses && i < other_count; i++)
    prefetch(&context->own_addresses[min(relocs[others[i]].r_sym, context->view->table.count)]);
  find_merged_addresses(strings.section, context->link->layout->section_addresses, values,
                        picked_count);
  u8 *out = context->image->data + context->file_offset;
  for (u32 i = 0; i < picked_count; i++)
    if (LIKELY(values[i] <= UINT32_MAX))
      store32(out + relocs[picked[i]].r_offset, values[i]);
    else
      others[other_count++] = picked[i];
  other_count = relocate_simple(context, relocs, others, other_count);
  for (u32 i = 0; i < other_count; i++) {
    const ElfRela *reloc = &relocs[others[i]];
    if (!relocate_one(context, reloc, look_up_reloc(&target->relocs, reloc->r_type), tombstone))
      return false;
  }
  return true;
}

// Points the context at the batch that starts with relocation `first`, and returns its size. If the
// relocations are still in their REL table, that batch is unpacked into `buffer`.
static u32 move_to_batch(RelocContext *context, Relocs all, u32 first, ElfRela *buffer) {
  u32 count = min(all.count - first, MERGED_ADDRESS_BATCH);
  context->relocs = all.items ? all.items + first : buffer;
  context->reloc_count = all.items ? all.count - first : count;
  if (!all.items)
    unpack_rel(context->section, context->link->sections->rel_tables[context->id] + first, count,
               context->link->target, buffer);
  return count;
}

void relocate_non_alloc(RelocContext *context) {
  Relocs all = {(ElfRela *)context->relocs, .count = context->reloc_count};
  ElfRela buffer[MERGED_ADDRESS_BATCH];
  u32 count = all.count ? move_to_batch(context, all, 0, buffer) : 0;
  Tombstone tombstone = choose_tombstone(context->link, context->section);
  if (tombstone.covers_folded || tombstone.covers_redirected)
    context->own_addresses = NULL; // is_dead needs each symbol's section.
  MainStrings strings = find_main_strings(context);
  if (strings.section && all.count > strings.section->size / 256)
    load_into_cache(strings.section);
  for (u32 done = count; relocate_batch(context, count, strings, tombstone) && done < all.count;
       done += count)
    count = move_to_batch(context, all, done, buffer);
}
