// Rewrites lld's LTO settings for one version of LLVM. There is a function for each subject, and
// settle_llvm_options applies them in turn.
#include "lto/llvm/settings.h"

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/output_file.h"
#include "base/scratch.h"

enum { FIRST_WITH_UNIFIED_LTO = 17, FIRST_WITH_ADDRESS_MAP = 19 };

static bool is_older(const Backend *backend, u32 version) {
  return backend->version && backend->version < version;
}

static StringList settle_unified_mode(StringList options, const Backend *backend) {
  const char *mode = first_match(options, UNIFIED_MODE "=*");
  if (!mode)
    return options;
  options = without_options(options, UNIFIED_MODE "=* unifiedlto thinlto");
  if (ends_with(mode, "=default"))
    return options;
  if (is_older(backend, FIRST_WITH_UNIFIED_LTO))
    fatal("--%s needs LLVM %d or later, and %s is of LLVM %u", mode, FIRST_WITH_UNIFIED_LTO,
          backend->plugin, backend->version);
  PUSH(&options, "unifiedlto");
  if (ends_with(mode, "=thin"))
    PUSH(&options, "thinlto");
  return options;
}

// The address map was once a mode of basic block sections, called `labels`.
static StringList settle_address_map(StringList options, const Backend *backend) {
  const char *spellings = BLOCK_ADDRESS_MAP " " BLOCK_SECTIONS "=labels";
  if (!first_match(options, spellings))
    return options;
  options = without_options(options, spellings);
  bool is_old = is_older(backend, FIRST_WITH_ADDRESS_MAP);
  if (is_old && first_match(options, BLOCK_SECTIONS "=*"))
    fatal("--lto-basic-block-address-map with --lto-basic-block-sections needs LLVM %d or later, "
          "and %s is of LLVM %u",
          FIRST_WITH_ADDRESS_MAP, backend->plugin, backend->version);
  PUSH(&options, is_old ? BLOCK_SECTIONS "=labels" : BLOCK_ADDRESS_MAP);
  return options;
}

// Validation only ever limits what whole-program visibility allows. Without that, it is dropped.
static StringList settle_validation(StringList options) {
  if (first_match(options, VALIDATE_VTABLES) && !first_match(options, VTABLES_ARE_VALID))
    options = without_options(options, WHOLE_PROGRAM_VISIBILITY);
  if (!first_match(options, "*" WHOLE_PROGRAM_VISIBILITY))
    options = without_options(options, VALIDATE_VTABLES " " VTABLES_ARE_VALID);
  return without_options(options, KNOWN_SAFE_VTABLES "=*");
}

// LLVM would print a message about a cluster file that it cannot read, and then carry on.
static void check_files(StringList options) {
  EACH(option, options) {
    if (!names_cluster_file(*option) && !names_plugin_file(*option))
      continue;
    const char *path = strchr(*option, '=') + 1;
    int error = read_file(path, &(Bytes){0});
    if (error)
      fatal("cannot open %s, which %s names: %s", path,
            names_cluster_file(*option) ? "--lto-basic-block-sections" : "--load-pass-plugin",
            strerror(error));
  }
}

// LLVM takes a byte-order mark for part of the first line, and then silently ignores the file.
static StringList settle_cluster_file(StringList options) {
  options = copy_strings(options);
  EACH(option, options) {
    Bytes bytes;
    if (!names_cluster_file(*option) || read_file(strchr(*option, '=') + 1, &bytes))
      continue;
    const char *text = bytes_as_string(bytes);
    if (!text || strlen(text) == bytes.size)
      continue;
    const char *copy = format("%s/clusters", scratch_folder());
    write_whole_file(copy, (Bytes){(const u8 *)text, strlen(text)});
    *option = format(BLOCK_SECTIONS "=%s", copy);
  }
  return options;
}

StringList settle_llvm_options(const Backend *backend) {
  StringList options = without_options(backend->options, BLOCK_SECTIONS "=none " EMIT_INDEX_FILES);
  if (!first_match(options, "thinlto-index-only*"))
    options = without_options(options, "thinlto-emit-imports-files");
  check_files(options);
  options = settle_cluster_file(options);
  return settle_validation(settle_address_map(settle_unified_mode(options, backend), backend));
}
