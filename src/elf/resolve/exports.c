// Applies visibility, version scripts, dynamic lists and -Bsymbolic to one symbol at a time.
#include "elf/resolve/exports.h"

#include "base/diagnostics.h"
#include "base/file.h"

ExportPolicy read_export_policy(const Options *options, VersionScript versions) {
  ExportPolicy policy = {options, .versions = versions};
  EACH(path, options->version_scripts)
    parse_version_script(&policy.versions, read_text_file(*path, "version script"), *path);
  EACH(path, options->dynamic_lists)
    parse_dynamic_list(&policy.dynamic_list, read_text_file(*path, "dynamic list"), *path);
  EACH(pattern, options->exported_patterns)
    add_symbol_pattern(&policy.dynamic_list, (SymbolPattern){.glob = make_glob(*pattern)});
  return policy;
}

static Exposure version_from_name(const ExportPolicy *policy, VersionedName name) {
  u16 hidden = name.is_default ? 0 : VERSION_HIDDEN;
  if (!name.version.size)
    return (Exposure){.version = VER_NDX_GLOBAL};
  u32 number = map_get(&policy->versions.node_numbers, name.version);
  if (!number)
    return (Exposure){.version = hidden, .unknown_version = name.version};
  return (Exposure){.local = node_hides(&policy->versions, number - 1, name.base),
                    .version = (FIRST_VERSION + number - 1) | hidden};
}

// After `.symver f, f@V`, an object defines both names. If a script then puts `f` in V, the
// explicit one is what was meant.
static bool has_versioned_twin(const Resolution *resolution, Text name, const char *version) {
  SymbolId twin = find_symbol(resolution, text_of(format("%.*s@%s", TEXT_ARGS(name), version)));
  return is_defined_here(&resolution->bindings[twin]);
}

static Exposure version_from_script(const ExportPolicy *policy, const Resolution *resolution,
                                    Text name) {
  const SymbolPattern *pattern = match_symbol(&policy->versions, name);
  const char *version = pattern ? policy->versions.nodes.items[pattern->node].name : NULL;
  if (pattern && pattern->local)
    return (Exposure){.local = true};
  if (!version)
    return (Exposure){.version = VER_NDX_GLOBAL};
  return (Exposure){.local = pattern->glob.kind == GLOB_EXACT &&
                             has_versioned_twin(resolution, name, version),
                    .version = FIRST_VERSION + pattern->node};
}

static bool binds_to_itself(const Options *options, const ElfSymbol *symbol) {
  // The loader must see every reference to a unique symbol, to make one copy serve the process.
  if (binding_of(symbol) == STB_GNU_UNIQUE)
    return false;
  bool weak = binding_of(symbol) == STB_WEAK;
  switch (options->dynamic_lists.count ? SYMBOLIC_ALL : options->symbolic) {
  case SYMBOLIC_NONE:
    return false;
  case SYMBOLIC_NON_WEAK_FUNCTIONS:
    return is_function(symbol) && !weak;
  case SYMBOLIC_FUNCTIONS:
    return is_function(symbol);
  case SYMBOLIC_NON_WEAK:
    return !weak;
  case SYMBOLIC_ALL:
    break;
  }
  return true;
}

Exposure exposure_of(const ExportPolicy *policy, const Resolution *resolution, SymbolId id) {
  const Options *options = policy->options;
  const Binding *binding = &resolution->bindings[id];
  if (is_partial(options))
    return (Exposure){0};
  if (binding->traits & DECLARED_HIDDEN ||
      (binding->unit == INTERNAL_UNIT && visibility_of(entry_of(resolution, id)) == STV_HIDDEN))
    return (Exposure){.local = true};

  VersionedName name = {.base = name_of(resolution, id)};
  if (binding->has_version) {
    const SymbolTable *table = &resolution->units[binding->unit].file->symbols;
    name = split_version(text_of(symbol_name(table, table->first_global + binding->global)));
  }
  Exposure exposure = binding->has_version ? version_from_name(policy, name)
                                           : version_from_script(policy, resolution, name.base);
  if (exposure.local || !is_dynamic(options, resolution))
    return exposure;

  const SymbolPattern *listing = match_symbol(&policy->dynamic_list, name.base);
  bool listed = listing && !listing->local;
  exposure.exported =
      is_shared(options) || options->export_dynamic || listed || binding->traits & SEEN_IN_SHARED;
  exposure.preemptible = is_shared(options) && !(binding->traits & DECLARED_PROTECTED) &&
                         (listed || !binds_to_itself(options, entry_of(resolution, id)));
  return exposure;
}

void check_version_script(const ExportPolicy *policy, const Resolution *resolution) {
  if (!policy->options->no_undefined_version)
    return;
  EACH(pattern, policy->versions.patterns) {
    if (pattern->local || pattern->demangled || pattern->glob.kind != GLOB_EXACT)
      continue;
    Text name = text_of(pattern->glob.pattern);
    const char *version = policy->versions.nodes.items[pattern->node].name;
    if (!is_defined_here(&resolution->bindings[find_symbol(resolution, name)]) &&
        !(version && has_versioned_twin(resolution, name, version)))
      report_error(pattern - policy->versions.patterns.items,
                   "%s: the version script names %s, which is not defined", pattern->path,
                   name.data);
  }
}
