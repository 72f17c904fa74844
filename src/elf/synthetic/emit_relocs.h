// Emitted relocations: the inputs' relocations, copied to the output under -r and --emit-relocs.
//
// A normal link applies each relocation and forgets it. Two options keep them:
//
// - -r makes a relocatable object, which will be linked again. The relocations are not applied.
// - --emit-relocs (-q) makes a normal output with the relocations applied, and also lists them.
//   They show where the addresses are to a tool that moves code afterwards, such as BOLT. The
//   loader does not read them.
//
// Either way, each output section gets a relocation section, whose entries must be translated. Say
// that a.o and b.o each have a function that reads a static int. b.o's code lands at offset 0x10 of
// .text, and its variable at offset 4 of .data. Its relocation becomes:
//
//                     r_offset  type           symbol and addend
//   in b.o            0x2       R_X86_64_PC32  .data - 4          b.o's own .data
//   ld -r a.o b.o     0x12      R_X86_64_PC32  .data + 0          the output's .data
//   ld -q a.o b.o     0x401012  R_X86_64_PC32  .data + 0
//
// r_offset is an offset in the section under -r, and an address otherwise (gABI, chapter 4,
// "Relocation"). The symbol becomes an index in the output's .symtab, which must therefore list
// every symbol that a relocation refers to. An input's section symbol has no counterpart there, so
// the output section's symbol replaces it, and the addend makes up the difference.
//
// -r also keeps section groups, so that the final link can still drop duplicates
// (sections/comdat.h).
#pragma once

#include "elf/sections/eh_frame.h"
#include "elf/sections/gc.h"

// An SHT_GROUP section of the output.
typedef struct {
  const char *signature;
  SymbolId symbol; // The global symbol named `signature`, or 0 if the group needs a local one.
  bool is_comdat;
  IdList outputs; // The output sections in the group.
} OutputGroup;

// All is zero if no relocations are emitted.
typedef struct {
  u32 *reloc_counts;   // Indexed by SectionId.
  bool *is_referenced; // Indexed by SymbolId, locals included: a relocation or group refers to it.
  bool *has_sections;  // Indexed by OutputId: the section has an input section, even an empty one.
  VEC(OutputGroup) groups;
} EmittedRelocs;

EmittedRelocs plan_emitted_relocs(const Link *link);

// Returns where one of a section's emitted relocations goes in the output.
u8 *emitted_reloc_data(const struct Image *image, SectionId id, u32 index);

// This must follow write_symtab, which fills in Image.symbol_indexes.
void write_emitted_relocs(const struct Image *image);
