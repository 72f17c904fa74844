// Layout: deciding where everything goes, in memory and in the output file.
//
// The linker joins input sections into *output sections*: the .text of every object into one .text,
// and so on. A linker script says which go where, and weld's default layout is a script too. Each
// output section gets three positions:
//
//   VMA          The virtual memory address, which the section has while the program runs. Symbols
//                and relocations use this one.
//   LMA          The load memory address, at which its bytes are stored when the program is loaded.
//                It equals the VMA, except in firmware, kernels and overlays.
//   file offset  Where its bytes are in the output file. A section of zeros, like .bss, has none.
//
// Neighbouring sections with the same permissions then form a *segment*, which is what gets loaded.
// For example, firmware keeps the initial values of its variables in flash, and its start-up code
// copies them to RAM:
//
//   MEMORY { flash : ORIGIN = 0x8000, LENGTH = 32K    ram : ORIGIN = 0x20000, LENGTH = 8K }
//   SECTIONS {
//     .text : { *(.text) } >flash
//     .data : { *(.data) } >ram AT>flash
//     .bss  : { *(.bss) }  >ram
//   }
//
//   section   size    VMA       LMA      file offset   segment
//   .text     0x120   0x8000    0x8000   0x1000        the first, read and execute
//   .data     0x10    0x20000   0x8120   0x2000        the second, read and write
//   .bss      0x40    0x20010                          the second
//
// The work is divided like this:
//
//   plan.h              turns the script into a list of steps, with orphans.h for what it omits
//   input_blocks.h      orders and measures the input sections
//   output_sections.h   gives each output section its type, flags and memory regions
//   assign_addresses.h  runs the steps, to give out VMAs and LMAs, with relro.h for RELRO
//   segments.h          makes the program headers, and gives file offsets to what they load
//   relax.h             lets the processor resize code, now that there are addresses
//   exidx_table.h       sorts and sizes Arm's unwind table, which needs addresses too
//   spill.h             moves sections out of a memory region that overflows
//   checks.h            reports sections that overlap or do not fit
//   addresses.h         computes the symbols' addresses from the finished layout
//
// layout.c calls them, repeats those that depend on one another, and lays out the rest of the file.
#pragma once

#include "elf/layout/exidx_table.h"
#include "elf/layout/input_blocks.h"
#include "elf/layout/plan.h"
#include "elf/layout/relax.h"
#include "elf/script/evaluate.h"
#include "elf/synthetic/emit_relocs.h"
#include "elf/synthetic/relr.h"
#include "elf/synthetic/synthetic.h"

typedef struct {
  const char *name;
  u32 type, flags, entsize;
  u64 align;
  u64 vma, lma, size;
  u32 region, lma_region;     // Indexes in Layout.regions, from >REGION and AT>REGION; 0 for none.
  u32 first_input, end_input; // Its range of Layout.inputs.
  bool is_present;            // It has a section header. An empty section usually has none.
  bool has_own_bytes;         // The script gives it data, as with LONG, or a fill pattern.
  bool is_execute_only;       // It is code that need not be readable.

  bool is_in_segment; // A PT_LOAD segment contains it, and has given it its offset.
  u64 offset;
  u32 shndx;       // The index of its section header, or of a neighbour's if it is not present.
  u32 reloc_count; // The number of relocations that -r or --emit-relocs emits for it.
  u64 relocs_offset;
} OutputSection;

// A region of the script's MEMORY command.
typedef struct {
  u64 origin, length;
  u64 next;      // The first free address.
  OutputId last; // By default, the region's next section has the same LMA - VMA as this one.
} Region;

// A symbol that the script assigns to.
typedef struct {
  ScriptValue value;
  OutputId output; // The section for its st_shndx, or 0 if the symbol is absolute.
  bool is_defined;
  u8 isa_bit; // It is added to the symbol, but not to the value that expressions see.
} AssignedSymbol;

// What one step of the plan did, for the writer and the map file.
typedef struct {
  u64 address; // The location counter before the step.
  u64 value;   // The value of the step's symbol assignment, data or fill pattern.
} StepResult;

typedef VEC(ElfPhdr) Segments;

typedef struct Layout {
  const Plan *plan; // Its OutputIds and step numbers index the arrays here.
  OrderedInputs inputs;
  OutputSection *outputs; // Indexed by OutputId.
  u32 output_limit;
  Region *regions;          // Entry 0 is the whole address space. The script's regions follow.
  StepResult *steps;        // Parallel to Plan.steps.
  u64 *section_addresses;   // The VMAs of the input sections, indexed by SectionId.
  AssignedSymbol *assigned; // Indexed by assignment number.
  u64 image_base;           // The address of the ELF header, or 0 if it is not loaded.
  bool loads_header;
  Segments segments;
  RelrWords relr;
  Buffer android_relocs;
  Relaxation relaxation;
  ExidxTables exidx;

  // The rest of the file, after the output sections: see lay_out_file in layout.c.
  u32 header_count;   // The number of section headers.
  u32 *first_relocs;  // By SectionId: where its emitted relocations start among its output's.
  u64 *group_offsets; // By emitted section group, with one more entry for the end.
  u64 tail_offset;    // The end of the last output section.
  u64 names_offset, names_size; // .shstrtab
  u64 headers_offset;           // e_shoff
  u64 file_size;

  // The first error in running the script, such as a failed ASSERT, or NULL. After an error the
  // rest of the file is not laid out, and the layout serves only to explain what went wrong.
  const char *error;
  ScriptLocation error_location;
} Layout;

const Layout *lay_out(const Link *link);

// Returns a layout that has only addresses, sizes and segments, and that has not been checked.
const Layout *try_layout(const Link *link);

// Returns the size of the ELF header and the program headers together.
static inline u64 headers_size_of(const Layout *layout, const ElfClass *class) {
  return class->sizes[RECORD_EHDR] + (u64)layout->segments.count * class->sizes[RECORD_PHDR];
}

// Returns the first segment of a type, or NULL.
static inline const ElfPhdr *find_segment(const Layout *layout, u32 type) {
  EACH(segment, layout->segments)
    if (segment->p_type == type)
      return segment;
  return NULL;
}

static inline const OutputSection *output_holding(const Layout *layout, SectionId id) {
  return &layout->outputs[output_of(layout->plan, id)];
}

static inline u64 file_offset_of(const Layout *layout, SectionId id) {
  const OutputSection *output = output_holding(layout, id);
  return output->offset + layout->section_addresses[id] - output->vma;
}

// Returns the alignment for sh_addralign, which must divide the address. An address that the user
// gives may be less aligned than the contents ask for.
static inline u64 actual_alignment(const OutputSection *output) {
  return (u64)1 << __builtin_ctzll(output->align | output->vma);
}

static inline bool has_file_bytes(const OutputSection *output) {
  return output->size && output->type != SHT_NOBITS;
}

// .tbss takes memory in each thread, but no addresses in the loaded image.
static inline bool is_tbss(const OutputSection *output) {
  return output->flags & SHF_TLS && output->type == SHT_NOBITS;
}

static inline bool takes_memory(const OutputSection *output) {
  return output->flags & SHF_ALLOC && !is_tbss(output);
}

#define SECTION_NAMES_NAME ".shstrtab"
#define GROUP_NAME ".group"

#define EACH_OUTPUT(output, layout)                                                                \
  for (OutputSection *output = (layout)->outputs;                                                  \
       output < (layout)->outputs + (layout)->output_limit; output++)
