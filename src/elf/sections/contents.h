// The contents and relocations of input sections, in the one form that later phases read.
//
// Most sections are used where they lie in the mapped file. Some need converting first: compressed
// sections are decompressed, relocations of any format become an array of 64-bit ElfRela, and
// .ctors is reversed. The input file is never changed. The InputSection is pointed at a converted
// copy.
#pragma once

#include "elf/sections/input_sections.h"

// SHF_COMPRESSED is the standard marking (gABI, "Compressed Sections"). The older GNU way is to
// rename .debug_X to .zdebug_X.
static inline bool is_compressed(const InputSection *section) {
  return section->flags & SHF_COMPRESSED ||
         (section->name[0] && section->name[1] == 'z' && starts_with(section->name, ".zdebug"));
}

// Returns NULL, or what is wrong with the section.
const char *decompress_section(InputSection *section, const ElfClass *class);

// The functions in .ctors run from last to first, and those in .init_array from first to last. So a
// .ctors section that goes into .init_array must be reversed, as must .dtors for .fini_array.
void reverse_pointers(InputSection *section, u32 word);

// Sorts relocations by offset, keeping the order of those at one offset. In .eh_frame it also
// removes R_*_NONE relocations, which `ld -r` may leave at any offset.
void sort_relocs(InputSection *section);

// An SHT_REL relocation has no r_addend. Its addend is the signed value in the field that it
// relocates. This is for a field of whole bytes.
static inline i64 whole_addend(const u8 *field, u32 width) {
  return (i64)(load_sized(field, width) << (64 - 8 * width)) >> (64 - 8 * width);
}

// Fills in `relocs` from some entries of a section's REL table, with their addends.
void unpack_rel(const InputSection *section, const Elf32Rel *table, u32 count, const Target *target,
                ElfRela *relocs);

// Gives the section the relocations in `table`, whose `format` is SHT_RELA, SHT_REL or SHT_CREL.
// Returns false if the table is damaged.
bool read_relocs(InputSection *section, u32 format, Bytes table, const Target *target);

// Returns only the symbol index of each relocation. Unlike read_relocs, this accepts both SHT_REL
// and SHT_RELA, whichever the target normally uses.
IdList list_reloc_symbols(u32 format, Bytes table, const ElfClass *class);
