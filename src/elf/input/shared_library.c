// The parser of shared libraries (DSOs, ET_DYN). A link copies no code from a shared library. It
// reads the dynamic symbols and their versions, and from .dynamic the library's soname and the
// libraries that it needs. The program headers show which variables are read-only, for copy
// relocations.
#include "elf/input/parse.h"

static bool read_dynamic(ElfFile *file, u32 index, SharedInfo *shared) {
  StringTable names;
  if (!read_string_table(file, section_header(file, index).sh_link, &names))
    return false;
  Bytes bytes = section_bytes(file, index);
  const ElfDyn *entries = widen(file->class, RECORD_DYN, bytes);
  for (u64 i = 0; i < bytes.size / file->class->sizes[RECORD_DYN] && entries[i].d_tag != DT_NULL;
       i++) {
    if (entries[i].d_tag == DT_SONAME && *string_at(names, entries[i].d_val))
      shared->soname = string_at(names, entries[i].d_val);
    else if (entries[i].d_tag == DT_NEEDED)
      PUSH(&shared->needed, string_at(names, entries[i].d_val));
    else if (entries[i].d_tag == DT_RUNPATH || (entries[i].d_tag == DT_RPATH && !shared->runpath))
      shared->runpath = string_at(names, entries[i].d_val);
    else if (entries[i].d_tag == DT_AUDIT)
      shared->auditors = string_at(names, entries[i].d_val);
    else if (entries[i].d_tag == DT_FLAGS_1 && entries[i].d_val & DF_1_PIE)
      return reject(file, "an executable cannot be linked");
  }
  return true;
}

static void name_version(StringList *names, u16 index, const char *name) {
  while (names->count <= index)
    PUSH(names, NULL);
  if (index > VER_NDX_GLOBAL)
    names->items[index] = name;
}

// .gnu.version_d is a chain of Verdef records. The first Verdaux of each has the version's name.
static bool read_verdef(ElfFile *file, u32 index, SharedInfo *shared) {
  StringTable names;
  if (!read_string_table(file, section_header(file, index).sh_link, &names))
    return false;
  Bytes bytes = section_bytes(file, index);
  for (u64 offset = 0; bytes.size;) {
    if (!fits(offset, sizeof(ElfVerdef), bytes.size))
      return reject(file, "its version definitions are damaged");
    const ElfVerdef *version = (const ElfVerdef *)(bytes.data + offset);
    if (!fits(offset + version->vd_aux, sizeof(ElfVerdaux), bytes.size))
      return reject(file, "a version's name lies outside its section");
    const ElfVerdaux *name = (const ElfVerdaux *)((const u8 *)version + version->vd_aux);
    name_version(&shared->verdef_names, version->vd_ndx, string_at(names, name->vda_name));
    if (!version->vd_next)
      break;
    offset += version->vd_next;
  }
  return true;
}

// .gnu.version_r is a chain of Verneed records, one for each library, and each has a chain of
// Vernaux records, one for each version. `room` stops chains that share records from taking
// quadratic time.
static bool read_verneed(ElfFile *file, u32 index, SharedInfo *shared) {
  StringTable names;
  if (!read_string_table(file, section_header(file, index).sh_link, &names))
    return false;
  Bytes bytes = section_bytes(file, index);
  u64 room = bytes.size / sizeof(ElfVernaux);
  for (u64 offset = 0; bytes.size;) {
    if (!fits(offset, sizeof(ElfVerneed), bytes.size))
      return reject(file, "its list of needed versions is damaged");
    const ElfVerneed *library = (const ElfVerneed *)(bytes.data + offset);
    for (u64 i = 0, at = offset + library->vn_aux; i < library->vn_cnt; i++) {
      if (!room-- || !fits(at, sizeof(ElfVernaux), bytes.size))
        return reject(file, "its list of needed versions is damaged");
      const ElfVernaux *need = (const ElfVernaux *)(bytes.data + at);
      name_version(&shared->verneed_names, need->vna_other & ~VERSYM_HIDDEN,
                   string_at(names, need->vna_name));
      at += need->vna_next;
    }
    if (!library->vn_next)
      break;
    offset += library->vn_next;
  }
  return true;
}

static bool read_segments(ElfFile *file, SharedInfo *shared) {
  Bytes bytes = file->base.origin.bytes;
  const ElfEhdr *header = file->header;
  if (!fits(header->e_phoff, header->e_phnum * file->class->sizes[RECORD_PHDR], bytes.size))
    return reject(file, "its program headers run past the end of the file");
  shared->segments = widen(file->class, RECORD_PHDR,
                           (Bytes){bytes.data + header->e_phoff,
                                   (u64)header->e_phnum * file->class->sizes[RECORD_PHDR]});
  shared->segment_count = header->e_phnum;
  return true;
}

bool parse_shared(ElfFile *file) {
  SharedInfo *shared = NEW(SharedInfo);
  file->base.kind = FILE_SHARED;
  file->shared = shared;
  if (!read_segments(file, shared))
    return false;
  Bytes versym = {0};
  for (u32 i = 1; i < file->section_count; i++) {
    u32 type = section_header(file, i).sh_type;
    if (!check_section_extent(file, i) || (type == SHT_DYNSYM && !read_symbol_table(file, i)) ||
        (type == SHT_DYNAMIC && !read_dynamic(file, i, shared)) ||
        (type == SHT_GNU_verdef && !read_verdef(file, i, shared)) ||
        (type == SHT_GNU_verneed && !read_verneed(file, i, shared)))
      return false;
    note_warning(file, i);
    note_split_stack(file, i);
    if (type == SHT_GNU_versym)
      versym = section_bytes(file, i);
  }
  if (versym.data && versym.size / sizeof(ElfHalf) < file->symbols.count)
    return reject(file, "its table of symbol versions is too short");
  shared->versym = (const ElfHalf *)versym.data;
  return true;
}
