// What both compilers' IR have in common.
#include "lto/ir.h"

#include "base/glob.h"

// A static in a function has a dot too: it is `count.0` to GCC, and `once.count` to Clang.
bool is_compilers_own(Text name) {
  return memchr(name.data, '.', name.size) &&
         matches_one_of(copy_text(name),
                        ".* [*]* __* _Z* _GLOBAL_* CSWTCH.* [AC].[0-9]* switch.table.* "
                        "*.module_[cd]tor *.resolver *.ifunc *.cold *.cold.* *.omp_*");
}
