// Recognises vendors' builds of LLVM. Intel changes the producer string in its bitcode. AMD and
// Android keep upstream's, and show only in the `llvm.ident` metadata.
#include "lto/llvm/vendor.h"

#include "base/file.h"
#include "lto/llvm_options.h"

#include <ctype.h>

const char *vendor_of_plugin_name(const char *path) {
  return equal(base_name(path), "icx-lto.so") ? "Intel" : NULL;
}

const char *vendor_of_producer(const char *producer) {
  u64 size = 0;
  while (isalpha((u8)producer[size]))
    size++;
  return size ? copy_text((Text){producer, size}) : NULL;
}

// The lines are "AMD clang version 17.0.6 (...)" and "Android (11349228, +pgo, ...) clang version
// 17.0.2". Nothing separates one string of the metadata from the next.
const char *vendor_of_metadata(Bytes strings) {
  enum { LONGEST_PREFIX = 100 };
  const char *mark = " clang version ";
  const u8 *found = strings.size ? memmem(strings.data, strings.size, mark, strlen(mark)) : NULL;
  if (!found)
    return NULL;
  u64 size = min(found - strings.data, LONGEST_PREFIX);
  if (size >= 3 && memcmp(found - 3, "AMD", 3) == 0)
    return "AMD";
  return size && found[-1] == ')' && memmem(found - size, size, "Android (", 9) ? "Android" : NULL;
}

StringList without_vendor_options(StringList options) {
  return without_options(options,
                         "fintel-* -intel-* -enable-npm-multiversioning -loopopt* -disable-hir-* "
                         "-vector-library=SVML -alt-math-library=* "
                         "-x86-enable-unaligned-vector-move*");
}
