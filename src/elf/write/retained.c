// Writes the relocations and groups that the output retains, in terms of its own symbol table.
#include "base/parallel.h"
#include "elf/write/parts.h"
#include "elf/write/patch.h"

// The input's section symbols are gone, so their relocations count from the output section's.
static ElfReloc restate(const Patch *patch, const ElfReloc *reloc) {
  const Image *image = patch->image;
  const Adjustments *adjustments = &image->addresses->layout->adjustments;
  const Shrinkage *shrinkage = shrinkage_of(adjustments, patch->id);
  ElfReloc result = {patch->address + shrunk_offset(adjustments, patch->id, reloc->offset),
                     reloc->type, 0, reloc->addend};
  Symbol symbol = locate(patch, reloc);
  if (shrinkage && !reloc->symbol &&
      look_up_reloc(&image->target->relocs, reloc->type).kind ==
          RELOC_NONE) { // its addend is a length of the section, such as of padding
    result.addend =
        (i64)(patch->address +
              shrunk_offset(adjustments, patch->id, reloc->offset + reloc->addend) - result.offset);
  } else if (symbol.kind == SYMBOL_DISCARDED) {
    result.addend = (i64)tombstone_for(patch->section);
    result.type = result.addend ? reloc->type : 0;
  } else if (symbol.flags & IS_SECTION && symbol.kind == SYMBOL_IN_SECTION) {
    const Layout *layout = image->addresses->layout;
    OutputId output = output_of(layout->plan, symbol.section);
    result.symbol = image->addresses->tables->symtab.section_symbols[output];
    result.addend = (i64)(result.addend + symbol.value - layout->outputs[output].address);
  } else {
    result.symbol = image->symbol_indexes[id_of(patch, reloc)];
  }
  return result;
}

// Where addends are kept in place, a later link reads the new one from there.
static void store_addend(const Patch *patch, const ElfReloc *reloc, i64 addend) {
  const Target *target = patch->image->target;
  RelocType type = look_up_reloc(&target->relocs, reloc->type);
  if (type.kind == RELOC_UNKNOWN && addend != reloc->addend)
    report_bad_reloc(patch, reloc, explain_unknown_reloc(target, reloc->type));
  else if (type.width && fits(reloc->offset, type.width, patch->end))
    store_checked(patch, reloc, type, field_of(patch, reloc), addend);
}

// These return where the next one goes.
static u8 *write_reloc(const ElfClass *class, ElfReloc reloc, u8 *out) {
  narrow(class, RECORD_RELOC, &reloc, 1, out);
  return out + class->sizes[RECORD_RELOC];
}

static u8 *write_patch(const Patch *patch, u8 *out) {
  const ElfClass *class = patch->image->target->class;
  for (u32 i = 0; i < patch->reloc_count; i++) {
    const ElfReloc *reloc = &patch->relocs[i];
    ElfReloc restated = restate(patch, reloc);
    out = write_reloc(class, restated, out);
    if (!class->has_addends && is_partial(patch->image->options))
      store_addend(patch, reloc, restated.addend);
  }
  return out;
}

static void write_relocs_of(const Image *image, SectionId id) {
  const Layout *layout = image->addresses->layout;
  u8 *out = image->data + output_holding(layout, id)->relocs_offset +
            (u64)layout->first_relocs[id] * layout->class->sizes[RECORD_RELOC];
  Patch patch = make_patch(image, id);
  if (image->rewritten_relocs && image->rewritten_relocs[id])
    patch.relocs = image->rewritten_relocs[id];
  if (patch.section->kind != SECTION_FRAMES) {
    out = write_patch(&patch, out);
    ElfReloc added = added_reloc_of(&layout->adjustments, id);
    added.offset += patch.address;
    if (added.type)
      write_reloc(layout->class, added, out);
    return;
  }
  for (Records at = records_of(image->unwind, id); next_record(&at);) {
    Patch record = patch_for_record(&patch, &at);
    out = at.frame->reloc_count ? write_patch(&record, out) : out;
  }
}

static void write_relocs(void *job, u32 begin, u32 end) {
  const Image *image = job;
  for (SectionId id = begin; id < end; id++)
    if (image->addresses->tables->retained.reloc_counts[id] ||
        added_reloc_of(&image->addresses->layout->adjustments, id).type)
      write_relocs_of(image, id);
}

// A group is a word of flags, and the indexes of its sections and of their relocations.
static void write_group(const Image *image, u32 number) {
  const Layout *layout = image->addresses->layout;
  const RetainedGroup *group = &image->addresses->tables->retained.groups.items[number];
  ElfWord *out = (ElfWord *)(image->data + layout->group_offsets[number]);
  out++->value = group->is_comdat ? GRP_COMDAT : 0;
  EACH(id, group->outputs) {
    out++->value = layout->outputs[*id].header;
    if (layout->outputs[*id].reloc_count)
      out++->value = layout->outputs[*id].header + 1;
  }
}

void write_retained(const Image *image) {
  const Retained *retained = &image->addresses->tables->retained;
  if (retained->reloc_counts)
    parallel_ranges(image->addresses->sections->limit, 128, write_relocs, (void *)image);
  for (u32 i = 0; i < retained->groups.count; i++)
    write_group(image, i);
}
