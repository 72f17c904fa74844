// Finds a GCC for some IR (see backend.h): the one that --lto-gcc names, or else the one that is
// running weld, or else one on the PATH.
//
// GCC's plugin runs lto-wrapper, which runs the driver, which runs lto1. All four must be of one
// version, so weld asks a driver where the others are.
#include "lto/backend.h"

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/scratch.h"
#include "base/subprocess.h"

#include <stdlib.h>

// lto-wrapper is in a folder that is named for its version, as in /usr/lib/gcc/x86_64-linux-gnu/12.
static u32 version_from_path(const char *path) {
  const char *folder = copy_text((Text){path, max(base_name(path) - path, 1) - 1});
  return strtoul(base_name(folder), NULL, 10);
}

u32 named_gcc_version(const LtoOptions *options) {
  StringList given = options->plugin_opt[COMPILER_GCC];
  return given.count ? version_from_path(given.items[0]) : 0;
}

static Backend try_driver(const char *driver) {
  const char *wrapper = ask_program(driver, "-print-prog-name=lto-wrapper");
  const char *version = wrapper ? ask_program(driver, "-dumpversion") : NULL;
  const char *plugin = version ? path_beside(wrapper, "liblto_plugin.so") : NULL;
  if (!plugin || !strchr(wrapper, '/') || !file_exists(plugin))
    return (Backend){0};
  Backend backend = {.compiler = COMPILER_GCC,
                     .plugin = plugin,
                     .version = strtoul(version, NULL, 10),
                     .driver = driver};
  PUSH(&backend.options, wrapper);
  PUSH(&backend.options, format("-fresolution=%s/resolutions", scratch_folder()));
  return backend;
}

static StringList list_drivers(u32 version, const char *machines) {
  const char *const names[] = {format("gcc-%u", version), "gcc",
                               format("%s-gcc-%u", machines, version), format("%s-gcc", machines),
                               "cc"};
  StringList drivers = {0}, folders = program_folders();
  if (getenv("COLLECT_GCC"))
    PUSH(&drivers, getenv("COLLECT_GCC"));
  for (u32 i = 0; i < COUNT_OF(names); i++)
    EACH(folder, folders)
      list_matching_paths(&drivers, *folder, names[i]);
  return drivers;
}

static bool is_release(const char *driver, const char *release) {
  const char *answer = release ? ask_program(driver, "--version") : NULL;
  return !release || (answer && strstr(answer, release));
}

// One processor may have a GCC for Linux and another for bare metal, of the same version. Their
// defaults differ, and the IR does not name its triple.
static Backend search_for_gcc(WantedGcc wanted) {
  Backend fallback = {0};
  StringList patterns = split_string(wanted.machines, " ");
  EACH(pattern, patterns) {
    StringList drivers = list_drivers(wanted.version, *pattern);
    EACH(driver, drivers) {
      Backend backend = try_driver(*driver);
      const char *machine =
          backend.version == wanted.version ? ask_program(*driver, "-dumpmachine") : NULL;
      if (!machine || !matches_one_of(machine, *pattern))
        continue;
      if (is_release(*driver, wanted.release))
        return backend;
      fallback = fallback.plugin ? fallback : backend;
    }
  }
  return fallback;
}

static Backend choose_gcc(const LtoOptions *options, WantedGcc wanted) {
  if (options->gcc) {
    Backend backend = try_driver(options->gcc);
    if (!backend.plugin)
      fatal("--lto-gcc: %s is not a GCC that has a linker plugin", options->gcc);
    return backend;
  }
  Backend named = {.compiler = COMPILER_GCC,
                   .plugin = options->plugins[COMPILER_GCC],
                   .version = named_gcc_version(options),
                   .options = options->plugin_opt[COMPILER_GCC]};
  bool can_run = named.options.count && getenv("COLLECT_GCC") && file_exists(named.plugin);
  if (can_run && (!named.version || named.version == wanted.version))
    return named;
  return search_for_gcc(wanted);
}

Backend find_gcc(const LtoOptions *options, WantedGcc wanted) {
  Backend backend = choose_gcc(options, wanted);
  backend.flag = wanted.flag;
  return backend;
}
