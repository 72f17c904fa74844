// The arguments of options that are numbers or one of a few words. A bad one ends the process.
#pragma once

#include "base/types.h"

u64 parse_number(const char *option, const char *text);

// Hexadecimal, with or without 0x.
u64 parse_address(const char *option, const char *text);

// The position of `text` among words that are separated by spaces.
u32 parse_word(const char *option, const char *text, const char *words);
