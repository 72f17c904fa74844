// .dynamic, the dynamic section: the loader's table of contents. See "Dynamic Section" in the
// gABI's chapter 5.
//
// The loader does not read section headers. It finds .dynamic through the PT_DYNAMIC program
// header, and everything else through .dynamic, which is an array of tags and values. For a program
// that calls puts, `readelf -d` shows these among others:
//
//   NEEDED      libc.so.6   A library to load. The value is an offset in .dynstr.
//   INIT_ARRAY  0x3e20      The constructors to run, with INIT_ARRAYSZ.
//   GNU_HASH    0x3a0       .gnu.hash (hash_tables.h).
//   STRTAB      0x468       .dynstr, with STRSZ.
//   SYMTAB      0x3c0       .dynsym (dynsym.h).
//   VERSYM      0x4f6       .gnu.version (verneed_verdef.h).
//   VERNEED     0x508       .gnu.version_r, with VERNEEDNUM.
//   RELA        0x538       .rela.dyn (rela_dyn.h), with RELASZ and RELAENT.
//   RELACOUNT   3           The first three of those relocations are relative.
//   PLTGOT      0x4000      .got.plt (plt.h).
//   JMPREL      0x5f8       .rela.plt, with PLTRELSZ.
//   FLAGS_1     PIE
//   NULL        0           The end.
//
// Layout needs the number of entries, while most of their values are addresses that layout gives.
// So the entries are listed first, each with a note of where its value will come from.
#pragma once

#include "elf/synthetic/rela_dyn.h"
#include "elf/synthetic/verneed_verdef.h"

// How DynamicEntry.value becomes d_val.
typedef enum {
  ENTRY_NUMBER,         // The value is used as it is.
  ENTRY_SYNTHETIC,      // The address of a SyntheticSection.
  ENTRY_SYNTHETIC_SIZE, // The size of a SyntheticSection.
  ENTRY_OUTPUT,         // The address of an output section, given its OutputId.
  ENTRY_OUTPUT_SIZE,    // The size of an output section.
  ENTRY_SYMBOL_NAME,    // The offset of a name in .dynstr, given its symbol's index in .dynsym.
  ENTRY_SYMBOL,         // The address of a global symbol.
} DynamicValueKind;

typedef struct {
  u64 tag;
  DynamicValueKind kind;
  u64 value;
} DynamicEntry;

// The entries of .dynamic, and the tables that they describe. All is zero in a static output.
typedef struct {
  VEC(DynamicEntry) entries;
  Buffer strings; // The part of .dynstr before the symbols' names.
  Dynsym dynsym;
  Versions versions;
  RelaDynPlan relocs;
  bool has_relr, has_android_relocs;
} Dynamic;

// Adds the entries that hold names, such as DT_NEEDED. They come after .dynsym is planned, and
// before .gnu.version_r, which shares the libraries' names. Returns the offset of each of those in
// .dynstr, indexed by FileId.
const u32 *start_dynamic(Dynamic *dynamic, const Resolution *resolution, const LazyIndex *lazy,
                         const ElfOptions *options);
// Adds the other entries, once the tables in `dynamic` are planned.
void finish_dynamic(Dynamic *dynamic, const Link *link, const Got *got, const PltShape *plt);

void size_dynamic(Extent *extents, const Dynamic *dynamic, const ElfClass *class);
void write_dynamic(const struct Image *image);
