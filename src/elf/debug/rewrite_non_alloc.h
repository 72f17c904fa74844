// Rewriting the non-alloc sections of a linked file, as objcopy would.
//
// The size of a compressed section or of an index is known only once the debug information has
// been relocated, which is after layout. But non-alloc sections have no addresses, so they can
// still be changed, added and removed. The linked image is split into a list of sections, the list
// is edited, and a file is assembled from it. Everything that a segment loads keeps its offset, and
// no section's contents are copied until the file is written.
#pragma once

#include "base/arena.h"
#include "base/chunks.h"
#include "elf/class.h"
#include "elf/format.h"

typedef struct {
  ElfShdr header;
  const char *name;
  ByteList contents; // Empty for SHT_NOBITS.
  bool is_dropped;
} ImageSection;

typedef struct {
  const ElfClass *class;
  ElfEhdr header;
  const ElfPhdr *segments;
  Bytes head;            // The start of the file, up to the end of what the segments load.
  VEC(ImageSection) all; // In the order of the section headers, without .shstrtab.
} ImageSections;

ImageSections split_image(Bytes image);

// Returns NULL if there is no such section.
ImageSection *find_image_section(const ImageSections *sections, const char *name);

void add_image_section(ImageSections *sections, const char *name, Bytes contents, u64 align);

// Gives a section new contents. Any relocations that were emitted for the old ones are dropped.
void replace_contents(ImageSections *sections, ImageSection *section, Bytes contents);

// Returns the new file, as byte ranges to be written one after another.
ByteList assemble_file(const ImageSections *sections);

// The size of the ELF header and of the program headers, which follow it.
static inline u64 size_of_headers(const ElfEhdr *header) {
  return header->e_ehsize + (u64)header->e_phnum * header->e_phentsize;
}

static inline ElfPhdr *copy_segments(const ImageSections *sections) {
  u64 size = sections->header.e_phnum * sizeof(ElfPhdr);
  return enlarge(sections->segments, size, size);
}

// Returns the contents of a section that has not been compressed. `section` may be NULL.
static inline Bytes contents_of(const ImageSection *section) {
  return section && section->contents.count ? section->contents.items[0] : (Bytes){0};
}

static inline bool is_debug_section(const ImageSection *section) {
  return !(section->header.sh_flags & SHF_ALLOC) && !section->is_dropped &&
         (starts_with(section->name, ".debug_") || starts_with(section->name, ".zdebug_") ||
          equal(section->name, ".gdb_index"));
}
