// What the parsers of objects, shared libraries and IR share. Unless its comment says otherwise, a
// function that returns false has set the file's `problem`.
#pragma once

#include "elf/input/file.h"

// Sets the file's `problem`, and returns false.
bool reject(ElfFile *file, const char *pattern, ...) PRINTF_LIKE(2) COLD;

// Reads the ELF header, the section header table and the sections' names.
bool read_elf_header(ElfFile *file, const ParseRules *rules);
bool check_section_extent(ElfFile *file, u32 index);
bool read_string_table(ElfFile *file, u32 index, StringTable *table);

// Adds the section to the file's `warnings` if it is a .gnu.warning section. Returns whether it is.
bool note_warning(ElfFile *file, u32 index);

// Sets the file's `split_stack_note` if the section is that note, which is always empty.
static inline void note_split_stack(ElfFile *file, u32 index) {
  ElfShdr section = section_header(file, index);
  if (!section.sh_size && !(section.sh_flags & SHF_ALLOC) &&
      equal(section_name(file, index), ".note.GNU-split-stack"))
    file->split_stack_note = index;
}

// Adds a COMDAT group that has one section. See SectionGroup for `signature`.
void add_group_of_one(ElfFile *file, u32 section, u32 signature);

bool parse_object(ElfFile *file, const ParseRules *rules);
bool parse_shared(ElfFile *file);

IrModule *read_bitcode(ElfFile *file, Bytes bitcode, const ParseRules *rules);

// Turns an object into a FILE_IR, if the link should use the IR in it. `marker` is the section that
// showed that it has some.
void read_embedded_ir(ElfFile *file, u32 marker, const ParseRules *rules);

// Turns the file into a FILE_IR with the module's symbols and groups.
void make_ir_file(ElfFile *file, const IrModule *module);
