// Demangling, by libiberty. A mangled name can refer back to its own parts, so a short name can
// expand to terabytes of text. A name whose text would pass a limit therefore stays mangled.
#include "base/demangle.h"

#include "base/arena.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

enum { LONGEST_NAME = 1 << 18 };

typedef struct {
  jmp_buf too_long;
  Buffer text;
} DemangledText;

static void append_part(const char *part, size_t size, void *context) {
  DemangledText *demangled = context;
  if (size > LONGEST_NAME - demangled->text.count)
    longjmp(demangled->too_long, 1);
  append(&demangled->text, part, size);
}

typedef int Demangler(const char *name, int options, demangle_callbackref collect, void *context);

static bool try_demangler(Demangler *demangler, const char *name, int options,
                          DemangledText *demangled) {
  demangled->text.count = 0;
  if (setjmp(demangled->too_long))
    return false;
  return demangler(name, options, append_part, demangled);
}

// Names in Rust's legacy mangling are also valid C++ names, so the Rust demangler is tried first.
const char *demangle_name(Text name, bool with_parameters) {
  const char *whole = copy_text(name), *version = strchrnul(whole, '@');
  const char *bare = *version ? copy_text((Text){whole, version - whole}) : whole;
  int options = DMGL_AUTO | DMGL_ANSI | (with_parameters ? DMGL_PARAMS : 0);
  DemangledText demangled = {0};
  if (!try_demangler(rust_demangle_callback, bare, options, &demangled) &&
      !try_demangler(cplus_demangle_v3_callback, bare, options, &demangled))
    return whole;
  append(&demangled.text, version, strlen(version) + 1);
  return (const char *)demangled.text.items;
}
