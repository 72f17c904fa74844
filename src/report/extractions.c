// The choice of files keeps only the name that was wanted, so who wanted it is found afterwards.
#include "report/extractions.h"

#include "base/diagnostics.h"
#include "base/glob.h"
#include "base/output_file.h"
#include "elf/resolve/internal.h"

const UnitId *find_first_users(const Resolution *resolution) {
  UnitId *users = NEW_ARRAY(UnitId, resolution->name_limit);
  const NamedFile *internal = resolution->units[INTERNAL_UNIT].named;
  EACH_UNIT(unit, resolution)
    for (u32 i = 0; i < unit->named->count; i++) {
      Role role = role_at(unit->named, i);
      bool needs = role == ROLE_REFERENCE || role == ROLE_HIDDEN_REFERENCE ||
                   role == ROLE_SHARED_REFERENCE || role == ROLE_COMMON;
      if (needs && !users[unit->named->names[i]])
        users[unit->named->names[i]] = unit - resolution->units;
    }
  // The command line comes before every file.
  for (u32 i = 0; i < internal->count; i++)
    if (role_at(internal, i) == ROLE_REFERENCE)
      users[internal->names[i]] = INTERNAL_UNIT;
  return users;
}

void explain_extractions(const Resolution *resolution, const Options *options) {
  const UnitId *users = find_first_users(resolution);
  Buffer text = {0};
  append_format(&text, "reference\textracted\tsymbol\n");
  EACH(chosen, resolution->selection.files) {
    if (!chosen->wanted_for || chosen->needed_name)
      continue;
    Text name = interned_text(resolution->interner, chosen->wanted_for);
    UnitId user = users[chosen->wanted_for];
    const char *reason = user ? file_name(resolution->units[user].file)
                         : text_is(name, entry_name(options)) ? "--entry"
                                                              : "<internal>";
    append_format(&text, "%s\t%s\t%s\n", reason, file_name(chosen->named->file), demangle(name));
  }
  write_file_or_print(options->why_extract, bytes_in(text));
}

static bool matches_any(StringList patterns, const char *name) {
  EACH(pattern, patterns) {
    Glob glob = make_glob(*pattern);
    if (glob_matches(&glob, name))
      return true;
  }
  return false;
}

void warn_of_backward_references(const Resolution *resolution, const Options *options) {
  const UnitId *users = find_first_users(resolution);
  EACH(chosen, resolution->selection.files) {
    const InputFile *file = chosen->named->file;
    if (chosen->is_behind && !matches_any(options->allowed_backward, file_name(file)) &&
        !matches_any(options->allowed_backward, file->origin.path))
      report_warning(chosen->candidate,
                     "backward reference: %s needs %s from %s, which comes before it; GNU ld would "
                     "not find it",
                     file_name(resolution->units[users[chosen->wanted_for]].file),
                     demangle(interned_text(resolution->interner, chosen->wanted_for)),
                     file_name(file));
  }
}
