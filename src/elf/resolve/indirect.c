// Libraries that are only needed by others take part in resolution, but only to say what they
// mention.
#include "elf/resolve/indirect.h"

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/parallel.h"
#include "elf/input/needed.h"

static const NamedFile *find_on_command_line(const Catalog *catalog, const char *name) {
  for (u32 i = 0; i < catalog->inputs->sources.count; i++) {
    const Source *source = source_at(catalog, i);
    if (source->kind != SOURCE_SHARED)
      continue;
    const NamedFile *named = read_candidate(catalog, catalog->shelves[i].first_candidate);
    const SharedInfo *shared = named->file->shared;
    if (shared && equal(shared->soname ? shared->soname : base_name(source->path), name))
      return named;
  }
  return NULL;
}

const NamedFile *read_needed_library(const Catalog *catalog, const Options *options,
                                     const InputFile *needer, const char *name) {
  const NamedFile *known = find_on_command_line(catalog, name);
  if (known)
    return known;
  Found found = find_needed_library(options, &catalog->inputs->search, needer, name);
  InputFile *file =
      found.path ? parse_file((Origin){found.path, .bytes = found.bytes}, &catalog->rules) : NULL;
  if (!file || !file->shared) {
    report_warning(0, "cannot find %s, which %s needs; name its folder with -rpath or -rpath-link",
                   name, file_name(needer));
    return NULL;
  }
  NamedFile *named = NEW(NamedFile);
  *named = name_file(catalog->interner, file);
  return named;
}

// The loader lets a reference with no version have an old one, if that is all there is.
static bool has_old_version(const Resolution *resolution, Text name) {
  for (SymbolId id = 1; id < resolution->symbol_limit; id++) {
    Text other = name_of(resolution, id);
    if (other.size > name.size && other.data[name.size] == '@' &&
        memcmp(other.data, name.data, name.size) == 0)
      return true;
  }
  return false;
}

typedef struct {
  const Resolution *resolution;
  const ExportPolicy *policy;
} Job;

static void check_library(void *context, UnitId number) {
  const Job *job = context;
  const Resolution *resolution = job->resolution;
  const Unit *unit = &resolution->units[number];
  for (u32 i = 0, errors = 0;
       unit->file->shared && i < unit->named->count && errors <= most_errors_shown(); i++) {
    SymbolId id = unit->symbols[i];
    const Binding *binding = &resolution->bindings[id];
    if (role_at(unit->named, i) != ROLE_SHARED_REFERENCE || binding->traits & DEFINED_BY_SHARED ||
        (is_defined_here(binding) && exposure_of(job->policy, resolution, id).exported))
      continue;
    Text name = name_of(resolution, id);
    if (starts_with(name.data, "__start_") || starts_with(name.data, "__stop_") ||
        lets_stay_undefined(job->policy->options, name) || has_old_version(resolution, name))
      continue;
    const char *cause = is_defined_here(binding)
                            ? format("\n  %s defines it, but it is hidden",
                                     file_name(resolution->units[binding->unit].file))
                            : "";
    undefined_reporter(job->policy->options)(id, "undefined symbol: %s\n  referenced by %s%s",
                                             demangle(name), file_name(unit->file), cause);
    errors++;
  }
}

void check_library_references(const Resolution *resolution, const ExportPolicy *policy) {
  if (checks_libraries(policy->options) && resolution->has_shared &&
      resolution->selection.knows_all_libraries)
    parallel_for(resolution->unit_count, check_library, &(Job){resolution, policy});
}
