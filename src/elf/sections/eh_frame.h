// .eh_frame and .eh_frame_hdr: the unwind tables. See "Exception Frames" and "DWARF Exception
// Header Encoding" in chapter 10 of the Linux Standard Base (LSB) Core Specification 5.0, Generic
// Part.
//
// To throw an exception or print a backtrace, the *unwinder* must step from each function to its
// caller. .eh_frame tells it how. The section is a sequence of records. A frame description entry
// (FDE) covers one function, and says where the return address and the saved registers are at each
// instruction. It points back to a common information entry (CIE), which holds what many FDEs
// share. This is the .eh_frame of an x86-64 object with two small functions, f and g:
//
//   00  14 00 00 00   CIE  length: 0x14 more bytes
//   04  00 00 00 00        CIE ID: 0 marks a CIE
//   08  01 7a 52 00        version 1; augmentation "zR": the FDEs' pointer encoding is given below
//   0c  01 78 10           code alignment 1, data alignment -8, return address in register 16
//   0f  01 1b              1 byte of augmentation data: DW_EH_PE_pcrel | DW_EH_PE_sdata4
//   11  0c 07 08 90 01     on entry, the frame address is %rsp+8, with the return address below it
//   16  00 00              padding
//   18  10 00 00 00   FDE  length
//   1c  1c 00 00 00        CIE pointer: the CIE is 0x1c bytes before this field
//   20  00 00 00 00        PC begin, which has the relocation R_X86_64_PC32 .text.f
//   24  04 00 00 00        PC range: f is 4 bytes long
//   28  00 00 00 00        no augmentation data, and no instructions, since f never moves %rsp
//   2c  ...           FDE  likewise for g, with the CIE pointer 0x30
//
// A DW_EH_PE byte says how a pointer is stored. Its low four bits give the format, such as
// DW_EH_PE_sdata4 for a signed 32-bit number. Its high bits give the base: DW_EH_PE_pcrel is the
// field's own address, and DW_EH_PE_datarel, in .eh_frame_hdr, is the start of that section. In
// C++, a CIE also points to the *personality routine*, and an FDE to the function's exception table
// (its LSDA, in .gcc_except_table). weld decodes none of this. It reads each record's length and
// CIE pointer, and the relocations tell it what the record refers to and how wide each field is.
//
// An object has one .eh_frame for all its functions. If that were linked like any other section,
// its relocations would keep every function alive, and it would describe code that is not in the
// output (see comdat.h and gc.h). So it is handled record by record, in three steps:
//
//   1. Splitting finds the records, and ties each FDE to the section that its PC begin refers to.
//      From then on the FDE follows that function. If garbage collection reaches the function, it
//      also marks the LSDA and the personality routine, but an FDE never keeps its function alive.
//   2. Pruning drops the FDEs of functions that were removed or folded. Nearly all objects have the
//      same few CIEs, so it also keeps only one copy of each. That must be the first copy, because
//      a CIE pointer can only point backwards. Each input section stays in its place, and shrinks.
//   3. Writing copies and relocates the records, and recomputes the CIE pointers. The records for
//      the PLT follow (synthetic/plt_unwind.h), and one of length 0 (SYN_EH_FRAME_END) ends the
//      output section.
//
// Reading .eh_frame from the start for every frame would be slow. So with --eh-frame-hdr the linker
// adds .eh_frame_hdr, a table for binary search, which the unwinder finds through the program
// header PT_GNU_EH_FRAME. With f at 0x1000, g at 0x1010 and .eh_frame at 0x201c, it is:
//
//   2000  01                         version
//   2001  1b                         eh_frame_ptr is DW_EH_PE_pcrel | DW_EH_PE_sdata4
//   2002  03                         fde_count is DW_EH_PE_udata4
//   2003  3b                         the table's entries are DW_EH_PE_datarel | DW_EH_PE_sdata4
//   2004  18 00 00 00                eh_frame_ptr: 0x2004 + 0x18
//   2008  02 00 00 00                fde_count
//   200c  00 f0 ff ff  34 00 00 00   f is at 0x2000 - 0x1000, and its FDE at 0x2000 + 0x34
//   2014  10 f0 ff ff  48 00 00 00   likewise for g; the entries are sorted by function address
#pragma once

#include "base/sort.h"
#include "elf/sections/definitions.h"
#include "elf/sections/icf.h"

struct Image; // write/image.h

// The offsets of the fields that follow a record's length. A CIE has 0 in place of a CIE pointer.
enum { EH_CIE_POINTER_OFFSET = 4, EH_PC_BEGIN_OFFSET = 8 };

// Splitting

// A CIE or an FDE.
typedef struct EhRecord {
  u32 offset, size;             // In the input section. The size includes the length field.
  u32 first_reloc, reloc_count; // The record's range of the input section's relocations.
  SectionId section;            // The .eh_frame section that holds the record.
  SectionId function;           // The section that an FDE describes. It is 0 for a CIE.
  u32 cie;                      // The index of an FDE's CIE in EhSection.cies.
  u32 input_index;              // The index of the record's EhSection in EhFrames.inputs.
  // How many leading relocations the scan may skip: 1 if an FDE's PC begin is PC-relative, since
  // that needs no dynamic relocation, and otherwise 0.
  u32 skipped_relocs;
  const struct EhRecord *next; // The next in a list of EhFrames.fdes_to_scan.
} EhRecord;

// The records of one input section, in order of offset.
typedef struct {
  SectionId section;
  VEC(EhRecord) cies, fdes;
} EhSection;

typedef struct EhFrames {
  EhSection *inputs; // Sorted by SectionId.
  u32 input_count;
  // Indexed by a function's SectionId: a linked list of its FDEs that have relocations to scan,
  // such as one for an LSDA, or one in their CIE for a personality routine.
  const EhRecord **fdes_to_scan;
} EhFrames;

const EhFrames *split_eh_frames(const InputSections *sections, const Symbols *symbols,
                                const Target *target);

// Pruning

// Where the one kept copy of a CIE is.
typedef struct {
  SectionId section;
  u32 offset; // In that section's part of the output.
} CieLocation;

// What one input section contributes to the output: the CIEs that it keeps, and then its FDEs.
typedef struct {
  const EhSection *input;
  CieLocation *cie_locations; // Parallel to input->cies. All zero for a CIE that no kept FDE uses.
  u32 size;
  u32 first_fde, fde_count; // The section's range among all the kept FDEs.
} KeptEhSection;

typedef struct KeptEhFrames {
  KeptEhSection *all; // Parallel to EhFrames.inputs.
  u32 count;
  u32 fde_count;
} KeptEhFrames;

const KeptEhFrames *prune_eh_frames(const Link *link);

// The section must be of the kind SECTION_EH_FRAME.
const KeptEhSection *kept_eh_section_of(const KeptEhFrames *kept_eh_frames, SectionId id);

// Records are padded so that alignment leaves no gap between input sections. The unwinder would
// read the zeros in a gap as the terminator.
enum { EH_RECORD_ALIGN = 4 };

static inline u32 padded_size(const EhRecord *record) {
  return align_up(record->size, EH_RECORD_ALIGN);
}

// Visits the records that a section keeps, in the order of the output:
//
//   for (EhRecordIterator at = kept_eh_records(link, id); next_eh_record(&at);)
typedef struct {
  const KeptEhSection *kept;
  const bool *is_written; // Indexed by SectionId.
  u32 next;               // Counts through the section's CIEs, and then on through its FDEs.
  const EhRecord *record; // The current record.
  u32 offset;             // The current record's offset in the section's part of the output.
  u32 fde_count;          // The number of FDEs so far, with the current record.
} EhRecordIterator;

static inline EhRecordIterator kept_eh_records(const Link *link, SectionId id) {
  return (EhRecordIterator){.kept = kept_eh_section_of(link->kept_eh_frames, id),
                            .is_written = link->folding->is_written};
}

static ALWAYS_INLINE bool next_eh_record(EhRecordIterator *at) {
  const EhSection *eh_section = at->kept->input;
  at->offset += at->record ? padded_size(at->record) : 0;
  // A CIE is the kept copy if its location is exactly here. The offset tells it from an equal CIE
  // later in the same section.
  while (at->next < eh_section->cies.count) {
    CieLocation location = at->kept->cie_locations[at->next];
    at->record = &eh_section->cies.items[at->next++];
    if (location.section == eh_section->section && location.offset == at->offset)
      return true;
  }
  while (at->next - eh_section->cies.count < eh_section->fdes.count) {
    at->record = &eh_section->fdes.items[at->next++ - eh_section->cies.count];
    if (at->is_written[at->record->function]) {
      at->fde_count++;
      return true;
    }
  }
  return false;
}

// Writing

// Writes one input section's records, and fills in their entries of Image.fde_table.
void write_eh_frame(const struct Image *image, SectionId id);

// Whether DW_EH_PE_sdata4 can hold a distance. In ELF32 addresses wrap round, so it always can.
static inline bool is_in_sdata4_range(const ElfClass *class, u64 distance) {
  return !is_elf64(class) || (i64)distance == (i32)distance;
}

// An entry of Image.fde_table is the offsets of a function and of its FDE from .eh_frame_hdr. The
// offsets are signed, so the first has its sign bit flipped to make it sort as an unsigned key.
static inline Keyed eh_frame_hdr_entry(u32 function, u32 fde) {
  return keyed(function ^ 1U << 31, fde);
}

u64 eh_frame_hdr_size(u32 fde_count);

// The length of Image.fde_table, which has the inputs' FDEs and then the PLT's.
u32 total_fde_count(const Link *link);

// Sorts Image.fde_table into .eh_frame_hdr, so all of .eh_frame must have been written.
void write_eh_frame_hdr(const struct Image *image);
