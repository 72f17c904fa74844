// The symbol version tables: verneed (.gnu.version_r), verdef (.gnu.version_d) and versym
// (.gnu.version). symbols/versions.h teaches what versions are for, and how they affect resolution.
// The format is in "Symbol Versioning" in the Linux Standard Base.
//
// .gnu.version is an array parallel to .dynsym, with a 16-bit *version index* for each symbol. 0 is
// local, and 1 is global with no version. The other two tables say what the higher indexes mean.
//
// .gnu.version_r lists the versions that the output needs. It is a chain of Verneed records, one
// for each library, and each has a chain of Vernaux records, one for each version. A link is the
// distance in bytes from its own record, and 0 ends a chain. A program that calls puts has:
//
//   0x00  Verneed  vn_file libc.so.6     vn_cnt 2     vn_aux 0x10  vn_next 0
//   0x10  Vernaux  vna_name GLIBC_2.2.5  vna_other 2  vna_next 0x10
//   0x20  Vernaux  vna_name GLIBC_2.34   vna_other 3  vna_next 0
//
// vna_other is the version index, so puts, with 2 in .gnu.version, is puts@GLIBC_2.2.5. The loader
// checks the whole list at start-up, which is where "version `GLIBC_2.34' not found" comes from.
//
// .gnu.version_d lists the versions that the output defines, in chains of the same kind. The first
// Verdef stands for the file itself. A version's first Verdaux is its name, and any others are its
// parents. The version script `V1 { ... }; V2 { ... } V1;` gives:
//
//   0x00  Verdef  vd_ndx 1  VER_FLG_BASE     0x14  Verdaux  libv.so
//   0x1c  Verdef  vd_ndx 2                   0x30  Verdaux  V1
//   0x38  Verdef  vd_ndx 3                   0x4c  Verdaux  V2        0x54  Verdaux  V1
//
// The two tables share one series of indexes, in which the definitions come first. Each file
// numbers its versions for itself, so a library's indexes have to be translated to the output's.
#pragma once

#include "elf/synthetic/dynsym.h"
#include "elf/synthetic/got.h"

typedef struct {
  Buffer verdef, verneed;          // The contents of the two sections.
  u32 verdef_count, verneed_count; // The numbers of Verdef and of Verneed records.
  IdList name_offsets;             // Indexed by vd_ndx - 1: the offset of the name in .dynstr.
  // Indexed by FileId and then by that library's version index: the output's index, or 0.
  u16 **imported;
} Versions;

// Adds the versions' names to `strings`, the first part of .dynstr. `library_names` has the offset
// of each library's name there, indexed by FileId.
Versions plan_versions(const Link *link, const Dynsym *dynsym, const Got *got,
                       const u32 *library_names, Buffer *strings);
void size_versions(Extent *extents, const Versions *versions, const Dynsym *dynsym);
void write_versions(const struct Image *image);

// Returns the index of a version among a library's verdef_names, or their count if it is absent.
u32 find_version_name(StringList names, const char *name);

static inline bool has_versions(const Versions *versions) {
  return versions->verdef_count || versions->verneed_count;
}
