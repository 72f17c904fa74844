// The synthetic sections, in the order in which they are planned, sized and written.
#include "elf/synthetic/synthetic.h"

#include "base/diagnostics.h"
#include "base/parallel.h"
#include "elf/layout/exidx_partial.h"
#include "elf/synthetic/android_relocs.h"
#include "elf/synthetic/hash_tables.h"
#include "elf/synthetic/notes.h"
#include "elf/synthetic/relr.h"
#include "elf/write/image.h"

static Dynamic plan_dynamic_linking(const Link *link, const Got *got, const CopyRelocs *copies,
                                    const PltShape *plt) {
  Dynamic dynamic = {.has_relr = uses_relr(link->liveness, got)};
  dynamic.dynsym = plan_dynsym(link, copies);
  const u32 *library_names = start_dynamic(&dynamic, link->resolution, link->lazy, link->options);
  dynamic.versions = plan_versions(link, &dynamic.dynsym, got, library_names, &dynamic.strings);
  dynamic.relocs = plan_rela_dyn(link, got, copies);
  dynamic.has_android_relocs =
      dynamic.relocs.count && is_kept_synthetic(link->sections, SYN_ANDROID_RELA);
  finish_dynamic(&dynamic, link, got, plt);
  return dynamic;
}

static void size_dynamic_linking(Extent *extents, const Dynamic *dynamic, const ElfOptions *options,
                                 const ElfClass *class) {
  size_dynamic(extents, dynamic, class);
  size_dynsym(extents, &dynamic->dynsym, &dynamic->strings, class);
  size_hash_tables(extents, &dynamic->dynsym, options);
  size_versions(extents, &dynamic->versions, &dynamic->dynsym);
  size_rela_dyn(extents, &dynamic->relocs, class);
  size_android_relocs(extents, dynamic->has_android_relocs, class);
  size_relr(extents, dynamic->has_relr, class);
}

static void set_contents(Synthetic *synthetic, SyntheticSection section, Bytes contents) {
  synthetic->contents[section] = contents.data;
  synthetic->extents[section].size = contents.size;
}

static void add_notes(Synthetic *synthetic, Notes notes) {
  set_contents(synthetic, SYN_INTERP, notes.interp);
  set_contents(synthetic, SYN_GNU_PROPERTY, notes.properties);
  set_contents(synthetic, SYN_BUILD_ID, notes.build_id);
  set_contents(synthetic, SYN_PACKAGE, notes.package);
  set_contents(synthetic, SYN_ANDROID_MEMTAG, notes.android_memtag);
}

// sections/eh_frame.h explains the terminator and .eh_frame_hdr. Where .ARM.exidx does their job,
// the start files' empty .eh_frame is no reason to spend flash on them.
static void size_eh_frame_sections(Synthetic *synthetic, const KeptEhFrames *kept_eh_frames,
                                   const ElfOptions *options, const Target *target) {
  static const u8 terminator[sizeof(ElfWord)] = {0};
  bool is_needed = target->exidx.type ? kept_eh_frames->fde_count : kept_eh_frames->count;
  if (!is_needed || is_relocatable(options))
    return;
  set_contents(synthetic, SYN_EH_FRAME_END, (Bytes){terminator, sizeof terminator});
  if (options->eh_frame_hdr)
    synthetic->extents[SYN_EH_FRAME_HDR].size =
        eh_frame_hdr_size(kept_eh_frames->fde_count + synthetic->plt_unwind.eh_fde_count);
}

// A linker script may discard a section that only a loader reads, such as .dynsym in a kernel. It
// may not discard those that the program's own code depends on.
static void check_discarded(const Extent *extents, const InputSections *sections,
                            const ElfClass *class) {
  static const SyntheticSection needed[] = {SYN_GOT,       SYN_PLT,          SYN_PLT_SEC,
                                            SYN_DYNBSS,    SYN_COPIES_RELRO, SYN_RELA_PLT,
                                            SYN_RELA_IPLT, SYN_RELR_DYN};
  for (u32 i = 0; i < COUNT_OF(needed); i++)
    if (extents[needed[i]].size && !is_kept_synthetic(sections, needed[i]))
      report_error(i, "the linker script discards %s, which the program needs",
                   kind_of_synthetic(needed[i], class).name);
}

const Synthetic *size_synthetic_sections(const Link *link) {
  Synthetic *synthetic = NEW(Synthetic);
  synthetic->copies = plan_copy_relocs(link->symbols, link->liveness);
  synthetic->got = plan_got(link);
  synthetic->plt = plan_plt(link, &synthetic->got);
  synthetic->plt_unwind = plan_plt_unwind(link, &synthetic->plt, &synthetic->got.plt);
  if (link->mode->is_dynamic)
    synthetic->dynamic =
        plan_dynamic_linking(link, &synthetic->got, &synthetic->copies, &synthetic->plt);
  synthetic->emitted = plan_emitted_relocs(link);
  synthetic->sframe = plan_sframe_table(link, &synthetic->plt_unwind, &synthetic->emitted);
  synthetic->symtab =
      plan_symtab(link, &synthetic->copies, &synthetic->emitted,
                  plt_count(&synthetic->got.plt) ? synthetic->plt.mapping_symbol : NULL);

  const ElfClass *class = link->target->class;
  Extent *extents = synthetic->extents;
  size_copy_relocs(extents, &synthetic->copies);
  size_got(extents, &synthetic->got, class);
  size_plt(extents, link, &synthetic->plt, &synthetic->got);
  size_plt_eh_frame(extents, &synthetic->plt_unwind, class);
  if (link->mode->is_dynamic)
    size_dynamic_linking(extents, &synthetic->dynamic, link->options, class);
  size_symtab(extents, &synthetic->symtab, link->plan, &synthetic->emitted, class);
  size_eh_frame_sections(synthetic, link->kept_eh_frames, link->options, link->target);
  add_notes(synthetic, make_notes(link));
  set_contents(synthetic, SYN_ATTRIBUTES, link->sections->abi.attributes);
  check_discarded(extents, link->sections, class);
  return synthetic;
}

// Each of these groups of writers needs nothing from the others, so they run side by side.

static void write_unwind_tables(const Image *image) {
  write_plt_eh_frame(image);
  write_eh_frame_hdr(image);
  write_sframe_table(image);
  write_exidx_tables(image);
  write_exidx_terminators(image);
}

static void write_got_plt_and_relocs(const Image *image) {
  write_got(image);
  write_plt(image);
  write_copy_relocs(image);
  if (!image->link->mode->is_dynamic)
    return;
  write_android_relocs(image);
  write_relr(image);
  sort_rela_dyn(image);
}

static void write_dynamic_symbols(const Image *image) {
  if (!image->link->mode->is_dynamic)
    return;
  write_dynamic(image);
  write_dynsym(image);
  write_hash_tables(image);
  write_versions(image);
}

static void (*const writers[])(const Image *) = {write_unwind_tables, write_got_plt_and_relocs,
                                                 write_dynamic_symbols, write_symtab};

static void run_writer(void *image, u32 number) { writers[number](image); }

void write_synthetic_sections(const Image *image) {
  parallel_for(COUNT_OF(writers), run_writer, (void *)image);
  write_emitted_relocs(image);
}
