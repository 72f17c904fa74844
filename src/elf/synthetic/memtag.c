// The dynamic tags and the note that ask for memory tagging, which memtag.h explains.
#include "elf/synthetic/memtag.h"

#include "base/diagnostics.h"

static bool has_mte(const Target *target) { return target->machine == EM_AARCH64; }

// GNU ld leaves out the tag for memory that is not to be tagged. lld gives it the value 0, and
// weld does that when the link is for Android.
MemtagEntries list_memtag_entries(const ElfOptions *options, const Target *target) {
  MemtagEntries entries = {0};
  if (!has_mte(target))
    return entries;
  bool has_mode = options->z_memtag_mode != MEMTAG_NONE,
       is_for_android = android_memtag_word(options, target);
  if (has_mode)
    PUSH(&entries, (ElfDyn){DT_AARCH64_MEMTAG_MODE, options->z_memtag_mode == MEMTAG_ASYNC});
  if ((options->z_memtag_heap && has_mode) || is_for_android)
    PUSH(&entries, (ElfDyn){DT_AARCH64_MEMTAG_HEAP, options->z_memtag_heap});
  if (options->z_memtag_stack || is_for_android)
    PUSH(&entries, (ElfDyn){DT_AARCH64_MEMTAG_STACK, options->z_memtag_stack});
  return entries;
}

u32 android_memtag_word(const ElfOptions *options, const Target *target) {
  if (!options->android_memtag_note || options->z_memtag_mode == MEMTAG_NONE || !has_mte(target) ||
      is_relocatable(options))
    return 0;
  return (options->z_memtag_mode == MEMTAG_SYNC ? NT_MEMTAG_LEVEL_SYNC : NT_MEMTAG_LEVEL_ASYNC) |
         options->z_memtag_heap * NT_MEMTAG_HEAP | options->z_memtag_stack * NT_MEMTAG_STACK;
}

void check_memtag_options(const ElfOptions *options, const Target *target) {
  bool has_mode = options->z_memtag_mode != MEMTAG_NONE;
  if (!has_mte(target) && (has_mode || options->z_memtag_heap || options->z_memtag_stack))
    report_warning(0, "the options for memory tagging are ignored: %s has no such feature",
                   target->name);
  else if (options->z_memtag_heap && !has_mode)
    report_warning(0, "the heap is not tagged, because there is no -z memtag-mode=sync or async");
}
