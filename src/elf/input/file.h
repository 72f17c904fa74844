// An ELF input file, validated and ready to read in place. elf/format.h explains the format.
//
// Objects, shared libraries and compiler IR are all parsed into an ElfFile with an ELF symbol
// table, so that symbol resolution has one kind of input. Parsing checks that each table lies
// within the file. It does not look at each symbol or relocation, so the code that reads those
// checks the indexes in them.
//
// A file that cannot be parsed still gets an ElfFile, with `base.problem` set. That is not yet an
// error, since the file may be an archive member that the link never extracts.
#pragma once

#include "base/arena.h"
#include "elf/format.h"
#include "elf/target.h"
#include "input/file.h"
#include "lto/container.h"
#include "lto/options.h"

// A fat object has both IR and machine code. This says why the link does not use the IR.
typedef enum { NO_UNUSED_IR, IR_NOT_WANTED, IR_NOT_MATCHING } UnusedIr;

// The last byte is a NUL, so every offset in the table starts a terminated string.
typedef struct {
  const char *data;
  u64 size;
} StringTable;

typedef struct {
  const ElfSym *entries;
  u32 count, first_global;
  StringTable names;
  const ElfWord *symtab_shndx; // The section indexes of SHN_XINDEX symbols, or NULL.
} SymbolTable;

// What the link does with a section of an object. The last two make it an input section.
typedef enum { USE_NOTHING, USE_RELOCATIONS, USE_ALLOC, USE_NON_ALLOC } SectionUse;
_Static_assert(USE_NOTHING == 0 && USE_RELOCATIONS < USE_ALLOC && USE_ALLOC < USE_NON_ALLOC,
               "a use of USE_ALLOC or more marks an input section");

// A section group (SHT_GROUP): sections that are kept or discarded together. Of the COMDAT groups
// that share a signature, the link keeps one.
typedef struct {
  const ElfWord *members; // Section indexes.
  u32 member_count;
  u32 signature; // The symbol whose name is the signature, or 0 for a .gnu.linkonce section.
  bool is_comdat;
} SectionGroup;

typedef struct {
  const char *soname;             // DT_SONAME, or NULL.
  StringList needed;              // DT_NEEDED.
  const char *runpath, *auditors; // DT_RUNPATH or DT_RPATH, and DT_AUDIT. Each may be NULL.
  const ElfHalf *versym;          // Each symbol's version index (.gnu.version), or NULL.
  StringList verdef_names;        // The versions that it defines, by index. Gaps are NULL.
  StringList verneed_names;       // The versions that it needs from others, likewise.
  const ElfPhdr *segments;
  u32 segment_count;
} SharedInfo;

typedef struct {
  InputFile base; // This comes first, so that as_elf can find the rest.
  const ElfClass *class;
  const ElfEhdr *header;
  SymbolTable symbols;
  // The section header table, which section_header reads. One of the two is set, by the class,
  // unless the file is IR, whose sections are made up: see ir.c.
  const ElfShdr *headers64;
  const Elf32Shdr *headers32;
  u32 section_count;
  StringTable section_names;
  u8 *section_uses; // A SectionUse for each section.
  VEC(SectionGroup) groups;

  StringList libraries; // Its dependent libraries, from `#pragma comment(lib, ...)`.
  IdList warnings;      // The indexes of its .gnu.warning sections.
  // The indexes of .llvm_addrsig and of the call graph profile's relocations, or 0.
  u32 addrsig, call_graph_relocs;
  u32 split_stack_note; // The index of .note.GNU-split-stack, or 0. See relocs/split_stack.h.

  const SharedInfo *shared; // NULL unless the file is a shared library.
  UnusedIr unused_ir;
  bool has_offload_ir;  // The file has GCC's IR for offload devices.
  bool is_just_symbols; // From --just-symbols. Its symbols never count as duplicates.
  bool has_no_code;  // The linker made the file, so it does not affect the output's GNU properties.
  bool has_versions; // Some global symbol has HAS_VERSION.
} ElfFile;
_Static_assert(offsetof(ElfFile, base) == 0, "as_elf casts one to the other");

// What the parser does with the IR in an ELF object.
typedef enum {
  IR_IS_CODE,    // The IR may be compiled, and then the file is a FILE_IR.
  IR_IS_IGNORED, // Only the machine code is used.
  IR_IS_DATA,    // A compiler produced the IR for -r, and it is copied to the output.
} IrRule;

typedef struct {
  const Target *target;
  IrRule ir;
  bool wants_fat_ir[COMPILER_COUNT]; // Whether to prefer a fat object's IR to its machine code.
  bool is_relocatable;               // With -r, sections meant for the final link are kept.
  bool is_shared;                    // A library keeps the warnings that are meant for its users.
  const LtoOptions *lto;             // NULL if no plugin may be asked for a file's symbols.
} ParseRules;

ElfFile *parse_file(Origin origin, const ParseRules *rules);

// Parses a file with another rule for its IR than the link's usual one.
ElfFile *parse_with_ir_rule(Origin origin, const ParseRules *rules, IrRule ir);

// Reads only the ELF header and the section header table, for whichever target the file is for.
// The result has a `problem` if they cannot be read.
ElfFile read_section_headers(Bytes bytes);

// The names and the contents of any ELF file's sections. See lto/container.h.
SectionLister list_elf_sections;

// If the bytes are an ELF file for another target, returns a phrase that says so. Otherwise NULL.
const char *describe_other_target(Bytes bytes, const Target *target);

// Sets the file's symbols from the section `index`. Returns false if it has set `problem` instead.
bool read_symbol_table(ElfFile *file, u32 index);

// No section or common symbol may be this large, so that sums of sizes cannot overflow.
#define INPUT_SIZE_LIMIT ((u64)1 << 47)

#define WARNING_SECTION ".gnu.warning"
#define LINK_ONCE_CODE ".gnu.linkonce.t."
#define MORESTACK "__morestack"
#define MORESTACK_NON_SPLIT "__morestack_non_split"

// Every InputFile in an ELF link is the start of an ElfFile.
static inline const ElfFile *as_elf(const InputFile *file) { return (const ElfFile *)file; }

static inline const ElfSym *global_at(const InputFile *file, u32 global) {
  const SymbolTable *table = &as_elf(file)->symbols;
  return &table->entries[table->first_global + global];
}

// An offset outside the table gives the empty string.
static inline const char *string_at(StringTable table, u64 offset) {
  return offset < table.size ? table.data + offset : "";
}

static inline const char *symbol_name(const SymbolTable *table, u32 index) {
  return string_at(table->names, table->entries[index].st_name);
}

// Returns the index of a global symbol, or 0. It searches the whole table, so it is for rare cases.
static inline u32 find_global(const SymbolTable *table, const char *name) {
  for (u32 i = table->first_global; i < table->count; i++)
    if (equal(symbol_name(table, i), name))
      return i;
  return 0;
}

// A link has millions of section headers and reads each only twice, so ELF32's are not kept
// widened.
static ALWAYS_INLINE ElfShdr section_header(const ElfFile *file, u32 index) {
  return file->headers32 ? widen_section_header(&file->headers32[index]) : file->headers64[index];
}

static inline const char *section_name(const ElfFile *file, u32 index) {
  return string_at(file->section_names, section_header(file, index).sh_name);
}

// For a loop over the sections. A name can be prefetched only once its header has arrived.
static ALWAYS_INLINE void prefetch_headers_after(const ElfFile *file, u32 index) {
  enum { FAR = 48, NEAR = 16 };
  u32 far = min(index + FAR, file->section_count);
  prefetch(file->headers32 ? (const void *)&file->headers32[far] : &file->headers64[far]);
  prefetch(section_name(file, min(index + NEAR, file->section_count - 1)));
}

static inline Bytes section_bytes(const ElfFile *file, u32 index) {
  ElfShdr section = section_header(file, index);
  if (section.sh_type == SHT_NOBITS || section.sh_type == SHT_NULL)
    return (Bytes){file->base.origin.bytes.data, 0};
  return (Bytes){file->base.origin.bytes.data + section.sh_offset, section.sh_size};
}

// The index of the section that holds a symbol, or 0 if none does. It may be out of range.
static inline u32 section_index_of(const SymbolTable *table, u32 index) {
  u32 section = table->entries[index].st_shndx;
  if (LIKELY(section < SHN_LORESERVE))
    return section;
  return section == SHN_XINDEX && table->symtab_shndx ? table->symtab_shndx[index].value : 0;
}

// The name of the version in which a shared library defines a symbol or refers to it, or NULL.
static inline const char *shared_version_of(const ElfFile *library, u32 index) {
  const SharedInfo *shared = library->shared;
  StringList names = library->symbols.entries[index].st_shndx == SHN_UNDEF ? shared->verneed_names
                                                                           : shared->verdef_names;
  u32 version = shared->versym ? shared->versym[index].value & ~VERSYM_HIDDEN : 0;
  return version < names.count ? names.items[version] : NULL;
}

// Returns the alignment for a copy of a shared library's variable. ELF does not record a symbol's
// alignment, so this is the largest that both its section and its address allow.
static inline u64 shared_alignment_of(const ElfFile *library, const ElfSym *symbol) {
  u64 most = symbol->st_shndx < library->section_count
                 ? section_header(library, symbol->st_shndx).sh_addralign
                 : 16;
  return (u64)1 << __builtin_ctzll(symbol->st_value | max(most, 1) | 1 << 30);
}

// Returns a group's signature: the name that its copies in other files share.
static inline const char *signature_of(const ElfFile *file, const SectionGroup *group) {
  const SymbolTable *table = &file->symbols;
  if (!group->signature) {
    // The C library's `.gnu.linkonce.t.F` and a compiler's COMDAT group F are copies of one
    // function.
    const char *name = section_name(file, group->members[0].value);
    return starts_with(name, LINK_ONCE_CODE) ? name + strlen(LINK_ONCE_CODE) : name;
  }
  u32 section = section_index_of(table, group->signature);
  bool is_section =
      st_type(&table->entries[group->signature]) == STT_SECTION && section < file->section_count;
  return is_section ? section_name(file, section) : symbol_name(table, group->signature);
}
