// LLVM's plugin, LLVMgold.so, is the whole compiler and needs nothing else.
#include "lto/backend.h"

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/subprocess.h"

#include <stdlib.h>

// Loading a plugin to ask it would take too long. But its version is in the name of the library
// that it needs, or if it needs none, in that of the folder of Clang's headers beside it.
static u32 version_of(const char *plugin) {
  Bytes bytes = {0};
  read_file(plugin, &bytes);
  const char *const prefixes[] = {"libLLVM.so.", "libLLVM-"};
  for (u32 i = 0; i < COUNT_OF(prefixes) && bytes.size; i++) {
    u64 searched = lesser(bytes.size, 1 << 20), length = strlen(prefixes[i]);
    const char *name = memmem(bytes.data, searched, prefixes[i], length);
    if (name && fits((const u8 *)name - bytes.data, length + 3, bytes.size))
      return strtoul(copy_text((Text){name + length, 3}), NULL, 10);
  }
  StringList folders = {0};
  list_matching_paths(&folders, path_beside(real_path(plugin), "clang"), "[0-9]*");
  return folders.count == 1 ? strtoul(base_name(folders.items[0]), NULL, 10) : 0;
}

static StringList list_plugins(void) {
  static const char *const usual[] = {"lib*/llvm*/lib*/LLVMgold.so", "lib*/llvm/*/lib*/LLVMgold.so",
                                      "lib*/LLVMgold.so", "local/lib*/LLVMgold.so"};
  StringList clangs = {0}, plugins = {0}, folders = program_folders();
  EACH(folder, folders) {
    list_matching_paths(&clangs, *folder, "clang");
    list_matching_paths(&clangs, *folder, "clang-[0-9]*");
  }
  EACH(clang, clangs)
    list_matching_paths(&plugins, path_beside(real_path(*clang), ".."), "lib*/LLVMgold.so");
  for (u32 i = 0; i < COUNT_OF(usual); i++)
    list_matching_paths(&plugins, "/usr", usual[i]);
  return plugins;
}

static Backend describe(const LtoOptions *options, const char *plugin) {
  return (Backend){COMPILER_LLVM, plugin, version_of(plugin),
                   .options = options->plugin_options[COMPILER_LLVM]};
}

Backend find_llvm(const LtoOptions *options, u32 version) {
  if (options->llvm_plugin)
    return describe(options, options->llvm_plugin);
  const char *named = options->plugins[COMPILER_LLVM];
  Backend best = named && file_exists(named) ? describe(options, named) : (Backend){0};
  if (best.plugin && (!best.version || best.version >= version))
    return best;
  // The nearest version is the most likely to do what the compiler's own would.
  best = (Backend){0};
  StringList plugins = list_plugins();
  EACH(plugin, plugins) {
    Backend next = describe(options, *plugin);
    if (next.version >= version && (!best.plugin || next.version < best.version))
      best = next;
  }
  return best;
}
