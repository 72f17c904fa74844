// Normalises the compilers' diagnostics, so that a link prints the same text whether its work was
// done by the plugin, by jobs or by the cache, and in whatever order.
#pragma once

#include "base/arena.h"

// LLVM is shown each input under an alias, such as `00000003-util.c.o`, which does not depend on
// the input's path. An alias starts with the input's index, in ALIAS_DIGITS digits, and a dash. The
// cache knows inputs only by their contents, so it stores messages with the aliases still in them.
typedef struct {
  const char *alias, *name;
} InputAlias;

typedef VEC(InputAlias) InputAliases; // Indexed like the request's inputs.

enum { ALIAS_DIGITS = 8 };

// Puts each input's own name in place of its alias.
Bytes with_input_names(Bytes messages, InputAliases aliases);

// Sorts warnings and errors by their text. Each keeps the lines that follow it.
Bytes sort_messages(Bytes messages);

bool has_warning(Bytes messages);

// This pass of GCC's would merge the constructors of all files into one function, last file first.
// weld disables it to keep them in link order.
#define CDTOR_PASS "ipa-cdtor"
#define DISABLE_CDTOR_PASS "-fdisable-" CDTOR_PASS

// Returns how much of a compiler's output so far is whole: every line that has ended, except those
// of a JSON document that may yet go on.
u64 size_of_whole_messages(Bytes text);

// Removes the note in which GCC says that the pass is disabled. `messages` must be whole.
Bytes without_cdtor_note(Bytes messages);

// Rewrites what Clang has printed in the wording of LLVM's plugin. Returns false if the plugin's
// wording of some message cannot be derived from Clang's, and leaves such a message unchanged.
bool reword_as_llvm_plugin(Buffer *messages);
