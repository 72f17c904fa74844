// The functions that a plugin calls back. The ABI passes them no context, so their state is global.
#include "lto/plugin/host.h"

#include "base/diagnostics.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

// A plugin knows a file by a pointer to this.
typedef struct {
  u32 number;
  PluginFile file;
  PluginSymbols symbols;
} Handle;

static struct {
  const LtoRequest *request;
  PluginClaimHook *claim;
  PluginHook *compile, *clean_up;
  pthread_mutex_t lock; // LLVM's threads may report at the same time
  StringList objects;
  _Atomic bool failed;
} host = {.lock = PTHREAD_MUTEX_INITIALIZER};

void dismiss_plugin(void) {
  PluginHook *clean_up = host.clean_up;
  host.clean_up = NULL;
  if (clean_up)
    clean_up();
}

static _Noreturn void give_up(void) {
  dismiss_plugin();
  fflush(NULL);
  _exit(1);
}

static PluginStatus PRINTF_LIKE(2) print_message(PluginLevel level, const char *pattern, ...) {
  static const char *const labels[] = {"", "warning: ", "error: ", "error: "};
  va_list arguments;
  va_start(arguments, pattern);
  fprintf(stderr, "weld: %s%s\n", labels[lesser(level, PLUGIN_FATAL)],
          format_list(pattern, arguments));
  va_end(arguments);
  if (level >= PLUGIN_FATAL)
    give_up();
  if (level == PLUGIN_ERROR || (level == PLUGIN_WARNING && host.request->options->fatal_warnings))
    host.failed = true;
  return PLUGIN_OK;
}

static PluginStatus register_claim(PluginClaimHook *hook) {
  host.claim = hook;
  return PLUGIN_OK;
}

static PluginStatus register_compile(PluginHook *hook) {
  host.compile = hook;
  return PLUGIN_OK;
}

static PluginStatus register_clean_up(PluginHook *hook) {
  host.clean_up = hook;
  return PLUGIN_OK;
}

static PluginStatus add_symbols(Handle *handle, int count, const PluginSymbol *symbols) {
  handle->symbols = (PluginSymbols){symbols, .count = count};
  return PLUGIN_OK;
}

static PluginStatus get_symbols(const Handle *handle, int count, PluginSymbol *symbols) {
  if (host.request->inputs.items[handle->number].is_unused)
    return PLUGIN_NO_SYMBOLS;
  for (int i = 0; i < count; i++)
    symbols[i].verdict = host.request->judge(host.request->context, handle->number, &symbols[i]);
  return PLUGIN_OK;
}

// The first version of the call knows nothing of symbols that only other modules use.
static PluginStatus get_symbols_v1(const Handle *handle, int count, PluginSymbol *symbols) {
  get_symbols(handle, count, symbols);
  for (int i = 0; i < count; i++)
    if (symbols[i].verdict == VERDICT_PREVAILS_AND_EXPORTED)
      symbols[i].verdict = VERDICT_PREVAILS;
  return PLUGIN_OK;
}

static PluginStatus get_view(const Handle *handle, const void **view) {
  *view = host.request->inputs.items[handle->number].bytes.data;
  return PLUGIN_OK;
}

// ThinLTO holds all its files at once, and reads them only through their views. So they are not
// opened again, and there may be more of them than descriptors.
static PluginStatus hold_input(const Handle *handle, PluginFile *file) {
  *file = handle->file;
  return PLUGIN_OK;
}

static PluginStatus release_input(const Handle *handle) { return PLUGIN_OK; }

static PluginStatus add_object(const char *path) {
  pthread_mutex_lock(&host.lock);
  PUSH(&host.objects, copy_text(text_of(path)));
  pthread_mutex_unlock(&host.lock);
  return PLUGIN_OK;
}

// GCC names the runtime libraries again, for linkers that would not search them a second time.
// They are on the command line, and weld does.
static PluginStatus search_again(const char *name) { return PLUGIN_OK; }

static PluginValue *describe_linker(const LtoRequest *request, StringList options) {
#define FUNCTION(tag, callback)                                                                    \
  { tag, .function = (void (*)(void))(callback) }
  const PluginValue fixed[] = {
      FUNCTION(TAG_MESSAGE, print_message),
      {TAG_API_VERSION, .number = 1},
      {TAG_OUTPUT_KIND, .number = (int)request->output_kind},
      {TAG_OUTPUT_NAME, .string = request->options->output},
      FUNCTION(TAG_REGISTER_CLAIM_FILE, register_claim),
      FUNCTION(TAG_REGISTER_ALL_SYMBOLS_READ, register_compile),
      FUNCTION(TAG_REGISTER_CLEANUP, register_clean_up),
      FUNCTION(TAG_ADD_SYMBOLS, add_symbols),
      FUNCTION(TAG_GET_SYMBOLS, get_symbols_v1),
      FUNCTION(TAG_GET_SYMBOLS_V2, get_symbols),
      FUNCTION(TAG_GET_SYMBOLS_V3, get_symbols),
      FUNCTION(TAG_GET_VIEW, get_view),
      FUNCTION(TAG_GET_INPUT_FILE, hold_input),
      FUNCTION(TAG_RELEASE_INPUT_FILE, release_input),
      FUNCTION(TAG_ADD_INPUT_FILE, add_object),
      FUNCTION(TAG_ADD_INPUT_LIBRARY, search_again),
      FUNCTION(TAG_SET_EXTRA_LIBRARY_PATH, search_again),
  };
#undef FUNCTION

  PluginValue *values = NEW_ARRAY(PluginValue, COUNT_OF(fixed) + options.count + 1);
  PluginValue *next = mempcpy(values, fixed, sizeof fixed);
  EACH(option, options)
    *next++ = (PluginValue){TAG_OPTION, .string = *option};
  return values;
}

void load_plugin(const LtoRequest *request, StringList options) {
  host.request = request;
  void *library = dlopen(request->backend->plugin, RTLD_NOW);
  if (!library)
    print_message(PLUGIN_FATAL, "cannot load the plugin: %s", dlerror());
  PluginOnload *onload = (PluginOnload *)dlsym(library, "onload");
  if (!onload || onload(describe_linker(request, options)) != PLUGIN_OK || !host.claim ||
      !host.compile)
    print_message(PLUGIN_FATAL, "%s does not work as a linker plugin", request->backend->plugin);
}

PluginSymbols offer_input(u32 number) {
  const IrInput *input = &host.request->inputs.items[number];
  Handle *handle = NEW(Handle);
  *handle = (Handle){
      number, .file = {input->holder, -1, (i64)input->offset, (i64)input->bytes.size, handle}};
  PluginFile file = handle->file;
  // LLVM's plugin reads through its view, and is not always told a real name.
  bool needs_file = host.request->backend->compiler == COMPILER_GCC;
  if (needs_file && (file.fd = open(file.name, O_RDONLY | O_CLOEXEC)) < 0)
    print_message(PLUGIN_FATAL, "cannot open %s: %s", file.name, strerror(errno));
  int claimed = 0;
  if (host.claim(&file, &claimed) != PLUGIN_OK || !claimed)
    print_message(PLUGIN_FATAL, "%s: the plugin %s cannot read this file's IR", input->name,
                  host.request->backend->plugin);
  close(file.fd);
  return handle->symbols;
}

StringList host_plugin(const LtoRequest *request, StringList options) {
  load_plugin(request, options);
  for (u32 i = 0; i < request->inputs.count; i++)
    offer_input(i);
  if (host.compile() != PLUGIN_OK || host.failed)
    give_up();
  return host.objects;
}
