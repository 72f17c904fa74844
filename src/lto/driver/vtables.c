// --lto-validate-all-vtables-have-type-infos: checks that code outside a batch shows which classes
// it derives from.
//
// With whole-program visibility, LLVM assumes that it sees every subclass, and turns a virtual call
// with only one target into a direct call. That is wrong if machine code has another subclass:
//
//   shape.o  (IR)     struct Shape, and struct Square : Shape
//   circle.o (code)   struct Circle : Shape
//
// Circle's type information, _ZTI6Circle, refers to _ZTI5Shape. LLVM can take that reference as a
// sign that calls on a Shape must stay virtual. But with -fno-rtti, circle.o has a vtable,
// _ZTV6Circle, and no type information. If any class is like that, nothing may be assumed.
#include "base/glob.h"
#include "lto/driver/state.h"
#include "lto/itanium.h"
#include "lto/llvm_options.h"

#include <stdio.h>

typedef struct {
  Text name;
  const InputFile *file;
} Vtable;

// Returns a vtable that has no type information and is not known to be safe, or one with no file.
static Vtable find_bare_vtable(const LtoState *lto, IdList file_ids, StringList known_safe) {
  const bool *is_inside = mark_files(lto, file_ids);
  VEC(Vtable) vtables = {0};
  Map described = {0};
  for (FileId id = 0; id < lto->resolution->file_count; id++) {
    const InputFile *file = file_at(lto, id);
    if (is_inside[id] || lto->resolution->files[id].is_indirect)
      continue;
    for (u32 i = 0; i < file->global_count; i++) {
      if (rank_of(file, i) < RANK_SHARED)
        continue;
      Text name = interned_text(lto->lazy->interner, file->names[i]);
      if (mangled_class(name, VTABLE_PREFIX).size)
        PUSH(&vtables, (Vtable){name, file});
      else if (mangled_class(name, TYPE_INFO_PREFIX).size)
        map_add(&described, mangled_class(name, TYPE_INFO_PREFIX));
    }
  }
  EACH(vtable, vtables)
    if (!map_get(&described, mangled_class(vtable->name, VTABLE_PREFIX)) &&
        !matches_any(copy_text(vtable->name), known_safe))
      return *vtable;
  return (Vtable){0};
}

const Backend *validate_vtables(const LtoState *lto, const Backend *backend, IdList file_ids) {
  if (!first_match(backend->options, VALIDATE_VTABLES) ||
      !first_match(backend->options, "*" WHOLE_PROGRAM_VISIBILITY))
    return backend;
  Vtable bare =
      find_bare_vtable(lto, file_ids, option_values(backend->options, KNOWN_SAFE_VTABLES "=*"));
  // The link is still right, so this is no warning, which --fatal-warnings would make an error.
  if (bare.file) {
    fprintf(stderr,
            "weld: note: %s defines %s and no type information for it, so "
            "--lto-whole-program-visibility is ignored\n",
            file_name(bare.file), copy_text(bare.name));
    return backend;
  }
  Backend *validated = NEW(Backend);
  *validated = *backend;
  validated->options = join_lists(backend->options, STRINGS(VTABLES_ARE_VALID));
  return validated;
}
