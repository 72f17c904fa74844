// The table of glibc's ABI tags, which glibc_abi_tags.h explains.
#include "elf/synthetic/glibc_abi_tags.h"

#include "elf/synthetic/mark_plt.h"
#include "elf/synthetic/verneed_verdef.h"

typedef struct {
  const char *name;
  bool is_used; // The output relies on the feature.
  // What the tag's options say. By default, the tag is needed only if the libc.so in the link
  // defines it, or else the output could not run on the system that it was linked for.
  Choice choice;
  bool is_mandatory; // The module must not load without the feature, whichever libc.so is at hand.
} AbiTag;

static bool is_glibc(const LinkedFile *library) {
  if (!starts_with(library->library_name, "libc.so."))
    return false;
  EACH(name, as_elf(library->file)->shared->verdef_names)
    if (*name && starts_with(*name, "GLIBC_2."))
      return true;
  return false;
}

static bool defines_version(const LinkedFile *library, const char *name) {
  StringList defined = as_elf(library->file)->shared->verdef_names;
  return find_version_name(defined, name) < defined.count;
}

// The tag is younger than the loader's fix, but older releases can be given it along with the fix.
// So it is the better choice if the library in the link defines it.
static const char *tag_for_marked_plt(const LinkedFile *library) {
  const char *tag = "GLIBC_ABI_DT_X86_64_PLT";
  return defines_version(library, tag) ? tag : "GLIBC_2.36";
}

// As in GNU ld, the output needs no tag if it is otherwise free of glibc's versions.
static bool is_needed(const AbiTag *tag, const LinkedFile *library, bool has_other_needs) {
  if (!tag->is_used || tag->choice == CHOICE_NO)
    return false;
  return tag->is_mandatory ||
         (has_other_needs && (tag->choice == CHOICE_YES || defines_version(library, tag->name)));
}

static bool is_named_by_object(const Resolution *resolution, const char *name) {
  return resolution->resolved[find_symbol(resolution, text_of(name))].flags & SEEN_IN_OBJECT;
}

StringList list_glibc_abi_tags(const Link *link, const Got *got, const LinkedFile *library,
                               bool has_other_needs) {
  StringList names = {0};
  if (!is_glibc(library))
    return names;
  const ElfOptions *options = link->options;
  bool is_i386 = link->target->machine == EM_386,
       is_x86 = is_i386 || link->target->machine == EM_X86_64;
  const AbiTag tags[] = {
      {"GLIBC_ABI_DT_RELR", uses_relr(link->liveness, got), .is_mandatory = true},
      {tag_for_marked_plt(library), marks_plt(link), .is_mandatory = true},
      // Older loaders' functions for TLS descriptors clobber vector registers (glibc's bug 31372).
      {"GLIBC_ABI_GNU2_TLS", is_x86 && got->has_tls_descriptors, .choice = options->gnu2_tls_tag},
      // So does their ___tls_get_addr (bug 32996). GNU ld counts even a call that it has relaxed.
      {"GLIBC_ABI_GNU_TLS", is_i386 && is_named_by_object(link->resolution, "___tls_get_addr"),
       .choice = options->gnu_tls_tag},
  };
  for (u32 i = 0; i < COUNT_OF(tags); i++)
    if (is_needed(&tags[i], library, has_other_needs))
      PUSH(&names, tags[i].name);
  return names;
}
