// Works out the OutputMode from the options, the script and the inputs' size.
#include "elf/output_mode.h"

#include "elf/link.h"
#include "elf/sections/input_sections.h"
#include "elf/symbols/exports.h"

static GotRelaxation choose_relaxation(const ElfOptions *options, const InputSections *sections) {
  // A static PIE calls into its C library before anything has relocated its GOT, so those calls
  // are relaxed even under --no-relax.
  if (!options->relax)
    return options->no_dynamic_linker ? RELAX_FUNCTIONS : RELAX_NOTHING;
  // A PC-relative reference reaches 2 GiB. In an output of 1.5 GiB or more, data may be out of that
  // range while its GOT entry is not.
  return sections->alloc_size < (u64)3 << 29 ? RELAX_EVERYTHING : RELAX_FUNCTIONS;
}

const OutputMode *make_output_mode(const Link *link) {
  const ElfOptions *options = link->options;
  const Script *script = &link->inputs->script;
  OutputMode mode = {.is_shared = is_shared(options),
                     .is_pic = is_pic(options),
                     .is_dynamic = is_dynamic(options, link->resolution),
                     .has_relr = options->z_pack_relative_relocs && is_pic(options),
                     .emits_relocs = options->emit_relocs,
                     .relaxes_code = options->relax,
                     .z_notext = options->z_notext == CHOICE_YES,
                     .may_be_scattered = script->has_own_layout || script->has_insertions ||
                                         script->overwrites.count ||
                                         options->section_start.addresses.count ||
                                         find_start(&options->segment_start, "rodata-segment") ||
                                         find_start(&options->segment_start, "ldata-segment"),
                     .got_relaxation = choose_relaxation(options, link->sections)};
  return NEW_COPY(mode);
}
