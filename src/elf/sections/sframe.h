// .sframe: the tables from which a profiler or the kernel makes a stack trace. See "The SFrame
// Format", a manual of GNU Binutils.
//
// SFrame says less than .eh_frame (eh_frame.h), so that it can be read without an interpreter. A
// table has a header, an array of function descriptor entries (FDEs), and frame row entries (FREs).
// Each FRE says, from one instruction of its function on, where the canonical frame address (CFA),
// the frame pointer and the return address are. This is a table of version 3, for one function:
//
//   00  e2 de 03 04               magic; version 3; SFRAME_F_FDE_FUNC_START_PCREL
//   04  03 00 f8 00               x86-64; the return address is always at CFA-8
//   08  01 00 00 00  02 00 00 00  1 FDE, and 2 FREs
//   10  0c 00 00 00               the FRE sub-section has 12 bytes
//   14  00 00 00 00  10 00 00 00  the offsets of the FDEs and the FREs, from the header's end
//   1c  00 00 00 00  00 00 00 00  FDE: the function's start, which has R_X86_64_PC64 .text.f
//   24  26 00 00 00  00 00 00 00       its size, and its offset in the FRE sub-section
//   2c  02 00 00 00 00            attributes: 2 FREs, which start with an offset of one byte
//   31  00 03 08                  FRE: from f+0, the CFA is %rsp+8
//   34  01 05 10 f0               FRE: from f+1, the CFA is %rsp+16, and %rbp is saved at CFA-16
//
// A reader expects one table for the whole output, and does a binary search of its FDEs. So the
// inputs' tables cannot be concatenated. This file reads them into lists of functions, and
// synthetic/sframe_table.h makes the one table. That happens after garbage collection and folding,
// so a table keeps nothing alive, and only the functions in the output are listed.
//
// The versions differ in their FDEs, but have the same FREs, which weld therefore only measures and
// copies. So the inputs may be of any versions, and the output takes the newest among them.
#pragma once

#include "elf/sections/input_sections.h"

enum { SFRAME_MAGIC = 0xdee2 };
enum { SFRAME_VERSION_1 = 1, SFRAME_VERSION_2, SFRAME_VERSION_3 };
enum {
  SFRAME_F_FDE_SORTED = 1 << 0,
  SFRAME_F_FRAME_POINTER = 1 << 1,
  // A function's start counts from the field that holds it, and not from the start of the table.
  SFRAME_F_FDE_FUNC_START_PCREL = 1 << 2,
};
enum { SFRAME_ABI_AARCH64_ENDIAN_LITTLE = 2, SFRAME_ABI_AMD64_ENDIAN_LITTLE = 3 };

// This bit of an FDE's info byte says that its FREs repeat every `rep_size` bytes, as in a PLT.
enum { SFRAME_FDE_PCTYPE_MASK_BIT = 1 << 4 };

typedef struct PACKED {
  u16 sfp_magic;
  u8 sfp_version, sfp_flags;
  u8 sfh_abi_arch;
  int8_t sfh_cfa_fixed_fp_offset, sfh_cfa_fixed_ra_offset;
  u8 sfh_auxhdr_len;
  u32 sfh_num_fdes, sfh_num_fres, sfh_fre_len, sfh_fdeoff, sfh_freoff;
} SframeHeader;

// The FDE of version 2. That of version 1 ends before sfde_func_rep_size.
typedef struct PACKED {
  i32 sfde_func_start_address;
  u32 sfde_func_size, sfde_func_start_fre_off, sfde_func_num_fres;
  u8 sfde_func_info, sfde_func_rep_size;
  u16 sfde_func_padding2;
} SframeFde;

// Version 3 splits the FDE into an entry of the array, and attributes that precede the FREs.
typedef struct PACKED {
  i64 sfdi_func_start_offset;
  u32 sfdi_func_size, sfdi_func_start_fre_off;
} SframeFdeIndex;

typedef struct PACKED {
  u16 sfda_func_num_fres;
  u8 sfda_func_info, sfda_func_info2, sfda_func_rep_size;
} SframeFdeAttribute;

// The size of an entry of the array of FDEs.
static inline u32 sframe_fde_size(u8 version) {
  return version == SFRAME_VERSION_1   ? offsetof(SframeFde, sfde_func_rep_size)
         : version == SFRAME_VERSION_2 ? sizeof(SframeFde)
                                       : sizeof(SframeFdeIndex);
}

// The type of the relocation for a function's start.
static inline u32 sframe_reloc_type(const Target *target, u8 version) {
  return version == SFRAME_VERSION_3 ? target->sframe.pc64 : target->sframe.pc32;
}

// What a table of any version says about one function.
typedef struct {
  const u8 *fres;
  u64 offset; // Where the function starts in `section`.
  SectionId section;
  u32 size;
  u32 num_fres, fres_size;
  u8 info, info2, rep_size;
} SframeFunction;

typedef VEC(SframeFunction) SframeFunctions;

typedef struct Sframes {
  // The output's table takes the place of this section, and the other .sframe sections are empty.
  // It is 0 if no input has a table that weld can use.
  SectionId first;
  u8 version;
  bool is_pcrel;           // The output has SFRAME_F_FDE_FUNC_START_PCREL.
  SframeFunctions *inputs; // Parallel to InputSections.sframe_sections.
  u32 input_count;
} Sframes;

const Sframes *read_sframes(const Link *link);
