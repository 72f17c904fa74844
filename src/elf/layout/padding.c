// Padding is what alignment, a script's moves and stored zeros add. The error names the most of it.
#include "elf/layout/padding.h"

#include "base/diagnostics.h"

static u64 given_size(const Layout *layout, const Sections *sections, const Output *output) {
  u64 size = 0;
  for (u32 i = output->first_member; i < output->end_member; i++)
    if (sections->traits[layout->members.ids[i]] & TRAIT_HAS_BYTES)
      size += layout->members.sizes[i] -
              added_reloc_of(&layout->adjustments, layout->members.ids[i]).addend;
  return lesser(size, output->size);
}

static const char *describe_cause(const Layout *layout, const Sections *sections,
                                  const Output *output) {
  const Section *worst = NULL;
  u64 most = 1 << 20;
  for (u32 i = output->first_member; i < output->end_member; i++) {
    SectionId id = layout->members.ids[i];
    u64 wanted = greater((u64)1 << layout->members.align_log2s[i],
                         sections->traits[id] & TRAIT_HAS_BYTES ? 0 : layout->members.sizes[i]);
    worst = wanted > most ? &sections->all[id] : worst;
    most = greater(most, wanted);
  }
  return worst ? format("; %s of %s asks for %s of alignment or zeros", worst->name,
                        file_name(sections->resolution->units[worst->unit].file), spell_size(most))
               : "";
}

static u64 gap_before(const Layout *layout, const Output *output) {
  u64 end = 0;
  EACH_OUTPUT(other, layout)
    if (has_file_bytes(other) && other->offset < output->offset)
      end = greater(end, other->offset + other->size);
  return output->offset - lesser(end, output->offset);
}

void check_padding(const Layout *layout, const LayoutSources *from) {
  u64 limit = from->options->padding_limit, given = 0;
  if (layout->tail_offset <= limit)
    return;
  EACH_OUTPUT(output, layout)
    given += has_file_bytes(output) ? given_size(layout, from->sections, output) : 0;
  if (layout->tail_offset - lesser(given, layout->tail_offset) <= limit)
    return;
  const Output *worst = layout->outputs;
  u64 most = 0;
  EACH_OUTPUT(output, layout) {
    if (!has_file_bytes(output))
      continue;
    u64 padding =
        output->size - given_size(layout, from->sections, output) + gap_before(layout, output);
    worst = padding > most ? output : worst;
    most = greater(most, padding);
  }
  fatal("the output would have %s of padding, and --padding-limit is %s; most is in or before "
        "section %s%s",
        spell_size(layout->tail_offset - given), spell_size(limit), worst->name,
        describe_cause(layout, from->sections, worst));
}
