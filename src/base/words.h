// Command lines that are written as text.
#pragma once

#include "base/arena.h"

// Splits text at white space. Quotes of either kind group, and a backslash protects what follows.
// A # starts a comment. `path` names the text in errors.
StringList split_arguments(const char *text, const char *path);
