// How a program asks its loader for AArch64's Memory Tagging Extension (MTE). See "Memtag ABI
// Extension to ELF for the Arm 64-bit Architecture" (memtagabielf64).
//
// With MTE, every 16 bytes of memory have a tag, and so has every pointer. An access through a
// pointer with the wrong tag faults: at once in the *sync* mode, or a little later in the faster
// *async* mode. The output says which mode it wants, and whether for the heap and the stack.
//
// It says so in dynamic tags. Android also has an older form, .note.android.memtag, which is the
// only one that a static executable can have.
//
// Tagging global variables needs more from the linker, and the Target refuses such objects.
#pragma once

#include "elf/options.h"

typedef VEC(ElfDyn) MemtagEntries;

// Returns the entries for .dynamic.
MemtagEntries list_memtag_entries(const ElfOptions *options, const Target *target);

// Returns the word that Android's note holds, or 0 if the output has no such note.
u32 android_memtag_word(const ElfOptions *options, const Target *target);

// Warns of the options that will have no effect.
void check_memtag_options(const ElfOptions *options, const Target *target);
