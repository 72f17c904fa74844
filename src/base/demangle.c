// Demangling, by libiberty. A mangled name can refer back to its own parts, so a short name can
// expand to terabytes of text. A name whose text would pass a limit therefore stays mangled.
#include "base/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

// A name of the usual size is built on the stack.
enum { USUAL_NAME = 1 << 10, LONGEST_NAME = 1 << 18 };

typedef struct {
  jmp_buf too_long;
  Buffer *out;
  u32 start; // Where the name starts in `out`.
} DemangledText;

static void append_part(const char *part, size_t size, void *context) {
  DemangledText *text = context;
  if (size > LONGEST_NAME - (text->out->count - text->start))
    longjmp(text->too_long, 1);
  append(text->out, part, size);
}

typedef int Demangler(const char *name, int options, demangle_callbackref collect, void *context);

static bool try_demangler(Demangler *demangler, const char *name, int options,
                          DemangledText *text) {
  if (!setjmp(text->too_long))
    if (demangler(name, options, append_part, text))
      return true;
  text->out->count = text->start;
  return false;
}

// Names in Rust's legacy mangling are also valid C++ names, so the Rust demangler is tried first.
void append_demangled(Buffer *out, Text name, bool with_parameters) {
  Buffer bare = {(u8[USUAL_NAME]){0}, 0, USUAL_NAME};
  append(&bare, name.data, name.size);
  PUSH(&bare, '\0');
  char *mangled = (char *)bare.items, *version = strchrnul(mangled, '@');
  *version = '\0';
  int options = DMGL_AUTO | DMGL_ANSI | (with_parameters ? DMGL_PARAMS : 0);
  DemangledText text = {.out = out, .start = out->count};
  bool is_mangled =
      *mangled == '_' && (try_demangler(rust_demangle_callback, mangled, options, &text) ||
                          try_demangler(cplus_demangle_v3_callback, mangled, options, &text));
  u32 done = is_mangled ? version - mangled : 0;
  append(out, name.data + done, name.size - done);
}

const char *demangle_name(Text name, bool with_parameters) {
  Buffer text = {(u8[USUAL_NAME]){0}, 0, USUAL_NAME};
  if (name.size)
    append_demangled(&text, name, with_parameters);
  return copy_text((Text){(const char *)text.items, text.count});
}
