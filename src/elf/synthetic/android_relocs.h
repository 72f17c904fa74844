// Android's packed relocations (APS2): a compact form of .rela.dyn, which --pack-dyn-relocs=android
// asks for. Only Android's loader reads it, and that loader is also its specification: see
// linker/linker_reloc_iterators.h in Bionic.
//
// The section is "APS2" and then signed LEB128 numbers: the count of relocations, a starting
// r_offset, and *groups* of relocations. An r_offset or an r_addend is stored as its difference
// from the one before, which is usually small. A group starts with its size and its flags. Then
// come the fields that the flags say its members share, and then each member's other fields.
//
// In a group without RELOCATION_GROUP_HAS_ADDEND_FLAG, every addend is 0. That flag is never set
// under REL, where the addends are in the relocated words.
//
// On x86-64, twelve pointers from 0x2008 on, to functions that are 16 bytes apart from 0x1000 on,
// need 29 bytes instead of 288:
//
//   "APS2" 12 0             Twelve relocations, and r_offset starts at 0.
//   1 15  0x2008 8  0x1000  A group of one: its r_offset, R_X86_64_RELATIVE, and its addend.
//   11 11  8 8              A group of eleven that share a step in r_offset, and r_info,
//   16 16 16 ...            and each of which adds 16 to the addend.
//
// The section's size depends on the addresses, and they depend on its size. So layout calls
// encode_android_relocs until the section stops growing, and keeps the bytes in
// Layout.android_relocs. To learn what the relocations are, that function runs the usual writers of
// .rela.dyn (rela_dyn.h) on scratch memory. The plain table is left out of the file.
#pragma once

#include "elf/link.h"
#include "elf/synthetic_sections.h"

// Gives the section one word, so that layout does not drop it as empty before it is encoded.
void size_android_relocs(Extent *extents, bool has_android_relocs, const ElfClass *class);

// Encodes the relocations for the addresses that the sections have now. Zeros, which the loader
// never reaches, pad the result to whole words and to at least `room` bytes.
Buffer encode_android_relocs(const struct Layout *layout, const Link *link, u64 room);

void write_android_relocs(const struct Image *image);
