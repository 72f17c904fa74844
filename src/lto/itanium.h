// The symbols of a C++ class, as the Itanium C++ ABI names them in "Special Names". The class Shape
// has its virtual table in _ZTV5Shape, and its type information in _ZTI5Shape.
#pragma once

#include "base/arena.h"

#define VTABLE_PREFIX "_ZTV"
#define TYPE_INFO_PREFIX "_ZTI"
#define TLS_INIT_PREFIX "_ZTH"  // The function that initialises a thread_local variable.
#define LOCAL_NAME_PREFIX "_ZZ" // Something that is declared inside a function.

// Returns what follows the prefix in a symbol's name, or nothing if the name starts otherwise.
static inline Text mangled_class(Text name, const char *prefix) {
  u64 size = strlen(prefix);
  return name.size > size && memcmp(name.data, prefix, size) == 0
             ? (Text){name.data + size, name.size - size}
             : text_of("");
}
