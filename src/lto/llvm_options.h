// lld's LTO settings that LLVM's plugin has no option for, or spells in another way.
//
// They travel in the list of the plugin's options, in the spellings below, so that they reach the
// cache key as the others do. llvm/settings.h rewrites the list before any program sees it.
#pragma once

#include "base/arena.h"

// These are followed by "=" and a value.
#define UNIFIED_MODE "lto"
#define KNOWN_SAFE_VTABLES "known-safe-vtables"
#define BLOCK_SECTIONS "-basic-block-sections"
// These have the names that llvm-lto2 gives them, since only it can obey them. See llvm/lto2.h.
#define PASS_PLUGIN "load-pass-plugin"
#define OPT_PIPELINE "opt-pipeline"
#define AA_PIPELINE "aa-pipeline"
#define CG_OPT_LEVEL "cg-opt-level"

// Clang's flag for a file of basic block clusters.
#define CLANG_CLUSTER_FLAG "-fbasic-block-sections=list="

#define BLOCK_ADDRESS_MAP "-basic-block-address-map"
#define UNIQUE_BLOCK_NAMES "-unique-basic-block-section-names"
// A pattern for Arm's -fropi and -frwpi, which IR does not record. The plugin ignores the option.
#define ARM_RELOCATION_MODEL "-relocation-model=r[ow]pi*"
#define NO_TRAPPING "-enable-no-trapping-fp-math"
#define EMIT_INDEX_FILES "thinlto-emit-index-files"
#define WHOLE_PROGRAM_VISIBILITY "whole-program-visibility"
// The user asks for the first. The driver adds the second if the check passes (driver/vtables.c).
#define VALIDATE_VTABLES "validate-all-vtables-have-type-infos"
#define VTABLES_ARE_VALID "all-vtables-have-type-infos"

// Patterns for the settings that change which passes run.
#define PASS_SETTINGS PASS_PLUGIN "=* " OPT_PIPELINE "=* " AA_PIPELINE "=*"

// `patterns` are globs, separated by spaces. A value is what follows an option's first "=".
StringList without_options(StringList options, const char *patterns);
StringList option_values(StringList options, const char *patterns);

// Whether an option names a file of basic block clusters, or the path of a pass plugin.
bool names_cluster_file(const char *option);
bool names_plugin_file(const char *option);

// Whether unified LTO is to merge all modules, though each has a summary for ThinLTO.
bool merges_thin_modules(StringList options);
