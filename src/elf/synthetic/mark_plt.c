// The addends and the version need of -z mark-plt, which mark_plt.h explains.
#include "elf/synthetic/mark_plt.h"

#include "elf/layout/addresses.h"

u64 indirect_jump_address(const Link *link, SymbolId id) {
  enum { ENDBR64_SIZE = 4 };
  return plt_address(link, id) + (link->synthetic->plt.options.has_landing_pads ? ENDBR64_SIZE : 0);
}

// Returns the position of the first name that matches one of the patterns, or the list's length.
static u32 find_version(StringList names, const char *patterns) {
  u32 i = 0;
  while (i < names.count && !(names.items[i] && matches_one_of(names.items[i], patterns)))
    i++;
  return i;
}

// GLIBC_ABI_DT_X86_64_PLT is younger than the loader's fix, but older releases can be given it
// along with the fix. So it is the better choice if the library in the link defines it.
void need_version_for_marked_plt(const Link *link, FileId library, StringList *names, u16 **needs) {
  u32 count = names->count;
  if (!marks_plt(link) || !starts_with(link->resolution->files[library].library_name, "libc.so.") ||
      find_version(*names, "GLIBC_2.*") == count)
    return;
  u32 index = find_version(*names, "GLIBC_ABI_DT_X86_64_PLT");
  if (index == count)
    index = find_version(*names, "GLIBC_2.36");
  if (index == count) {
    *names = join_lists(*names, STRINGS("GLIBC_2.36"));
    *needs = ENLARGE(*needs, count, count + 1);
  }
  (*needs)[index] = 1;
}
