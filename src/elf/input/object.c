// The parser of relocatable objects (ET_REL). One pass over the section headers validates them,
// finds the symbol table and the section groups, and gives each section its SectionUse. The
// contents of code, data and relocations are not read here.
#include "elf/input/parse.h"
#include "elf/input/symbol_builder.h"

static bool read_group(ElfFile *file, u32 index) {
  Bytes bytes = section_bytes(file, index);
  if (bytes.size < sizeof(ElfWord) || bytes.size / sizeof(ElfWord) > file->section_count)
    return reject(file, "the group in section %u has a bad size", index);
  const ElfWord *words = (const ElfWord *)bytes.data;
  SectionGroup group = {.members = words + 1,
                        .member_count = bytes.size / sizeof(ElfWord) - 1,
                        .signature = section_header(file, index).sh_info,
                        .is_comdat = words[0].value & GRP_COMDAT};
  for (u32 i = 0; i < group.member_count; i++)
    if (group.members[i].value >= file->section_count)
      return reject(file, "the group in section %u has a member that does not exist", index);
  PUSH(&file->groups, group);
  return true;
}

void add_group_of_one(ElfFile *file, u32 section, u32 signature) {
  ElfWord *member = NEW(ElfWord);
  member->value = section;
  PUSH(&file->groups,
       (SectionGroup){
           .members = member, .member_count = 1, .signature = signature, .is_comdat = true});
}

// .gnu.linkonce sections are the forerunner of COMDAT groups: of those with the same name, the
// first is kept. The test of one letter spares most sections the comparison.
static void read_link_once(ElfFile *file, u32 index) {
  const char *name = section_name(file, index);
  if (name[0] && name[1] == 'g' && starts_with(name, ".gnu.linkonce."))
    add_group_of_one(file, index, 0);
}

// The indexes of sections that can be handled only after the pass, or 0.
typedef struct {
  u32 symtab_shndx, strtab;
  u32 ir_marker;
} DeferredSections;

static bool read_dependent_libraries(ElfFile *file, Bytes names) {
  if (names.size && names.data[names.size - 1] != '\0')
    return reject(file, "its list of dependent libraries does not end in a NUL");
  for (u64 at = 0; at < names.size; at += strlen((const char *)names.data + at) + 1)
    PUSH(&file->libraries, (const char *)names.data + at);
  return true;
}

// Handles a section with SHF_EXCLUDE, which is for the linker and not for the program. -r passes it
// on to the final link, with two exceptions: IR would no longer match the machine code, and lists
// of symbol indexes would be wrong.
static void read_excluded(ElfFile *file, u32 index, const ParseRules *rules,
                          DeferredSections *deferred) {
  const char *name = section_name(file, index);
  u32 type = section_header(file, index).sh_type;
  if (starts_with(name, GCC_IR_PREFIX ".symtab") || equal(name, ".llvm.lto"))
    deferred->ir_marker = index;
  file->has_offload_ir |= equal(name, GCC_OFFLOAD_PREFIX ".opts");
  // A tool that renumbers the symbols without knowing this section leaves its sh_link as 0. Its
  // indexes are then stale.
  if (type == SHT_LLVM_ADDRSIG && section_header(file, index).sh_link)
    file->addrsig = index;
  if (!rules->is_relocatable || type == SHT_LLVM_ADDRSIG || type == SHT_LLVM_CALL_GRAPH_PROFILE)
    return;
  bool is_ir = starts_with(name, GCC_IR_PREFIX) || starts_with(name, ".gnu.debuglto_") ||
               equal(name, ".llvm.lto");
  if (!is_ir || rules->ir == IR_IS_DATA)
    file->section_uses[index] = USE_NON_ALLOC;
}

static bool read_relocations(ElfFile *file, u32 index) {
  ElfShdr section = section_header(file, index);
  bool is_crel = section.sh_type == SHT_CREL;
  u32 size = is_crel ? 1 : file->class->sizes[RECORD_RELA];
  if (section.sh_info < file->section_count &&
      section_header(file, section.sh_info).sh_type == SHT_LLVM_CALL_GRAPH_PROFILE) {
    file->call_graph_relocs = index;
    return true;
  }
  if (!is_crel && section.sh_type != reloc_section_type(file->class))
    return reject(file, "section %s has relocations in the unsupported %s format",
                  section_name(file, index), section.sh_type == SHT_REL ? "REL" : "RELA");
  if (section.sh_info >= file->section_count || section.sh_size % size ||
      section.sh_size / size > INT32_MAX)
    return reject(file, "the relocations in section %u have a bad size or target", index);
  file->section_uses[index] = USE_RELOCATIONS;
  return true;
}

static bool read_section(ElfFile *file, u32 index, const ParseRules *rules,
                         DeferredSections *deferred) {
  ElfShdr section = section_header(file, index);
  switch (section.sh_type) {
  case SHT_GROUP:
    return read_group(file, index);
  case SHT_SYMTAB:
    deferred->strtab = section.sh_link;
    return read_symbol_table(file, index);
  case SHT_SYMTAB_SHNDX:
    deferred->symtab_shndx = index;
    return true;
  case SHT_REL:
  case SHT_RELA:
  case SHT_CREL:
    return read_relocations(file, index);
  case SHT_NULL:
    return true;
  case SHT_LLVM_DEPENDENT_LIBRARIES:
    file->section_uses[index] = rules->is_relocatable ? USE_NON_ALLOC : USE_NOTHING;
    return read_dependent_libraries(file, section_bytes(file, index));
  default:
    if (section.sh_type == SHT_STRTAB &&
        section_bytes(file, index).data == (const u8 *)file->section_names.data)
      return true;
    if (!(section.sh_flags & SHF_GROUP) && !rules->is_relocatable && note_warning(file, index) &&
        (!rules->is_shared || equal(section_name(file, index), WARNING_SECTION)))
      return true;
    if ((section.sh_flags & (SHF_ALLOC | SHF_GROUP)) == SHF_ALLOC)
      read_link_once(file, index);
    note_split_stack(file, index);
    if (!(section.sh_flags & SHF_EXCLUDE))
      file->section_uses[index] = section.sh_flags & SHF_ALLOC ? USE_ALLOC : USE_NON_ALLOC;
    else
      read_excluded(file, index, rules, deferred);
    return true;
  }
}

static bool check_against_symbols(ElfFile *file, u32 symtab_shndx) {
  EACH(group, file->groups)
    if (group->signature ? group->signature >= file->symbols.count : !group->member_count)
      return reject(file, "a group's signature is not in the symbol table");
  if (!symtab_shndx)
    return true;
  Bytes bytes = section_bytes(file, symtab_shndx);
  if (bytes.size / sizeof(ElfWord) < file->symbols.count)
    return reject(file, "its table of extended section indexes is too short");
  file->symbols.symtab_shndx = (const ElfWord *)bytes.data;
  return true;
}

// The link may turn a call of __morestack into one of __morestack_non_split, and the relocation
// then needs a symbol of that name. The symbol is weak, since a program need not have the function.
// But under -r a weak one would let the final link turn the call into a call of address 0.
static void add_non_split_symbol(ElfFile *file, const ParseRules *rules) {
  SymbolTable *table = &file->symbols;
  if (!find_global(table, MORESTACK) || find_global(table, MORESTACK_NON_SPLIT))
    return;
  SymbolBuilder builder = extend_symbols(table);
  u8 binding = rules->is_relocatable ? STB_GLOBAL : STB_WEAK;
  add_symbol(&builder, text_of(MORESTACK_NON_SPLIT),
             (ElfSym){.st_info = ELF64_ST_INFO(binding, STT_NOTYPE)});
  const ElfWord *symtab_shndx = table->symtab_shndx;
  *table = built_symbols(&builder, table->first_global);
  table->symtab_shndx = symtab_shndx;
}

// Assemblers put the groups first. Counting those spares the list from growing.
static void make_room_for_groups(ElfFile *file) {
  u32 count = 0;
  while (count + 1 < file->section_count && section_header(file, count + 1).sh_type == SHT_GROUP)
    count++;
  file->groups.items = NEW_ARRAY(SectionGroup, count);
  file->groups.capacity = count;
}

bool parse_object(ElfFile *file, const ParseRules *rules) {
  DeferredSections deferred = {0};
  file->base.kind = FILE_OBJECT;
  file->section_uses = NEW_ARRAY(u8, file->section_count);
  make_room_for_groups(file);
  u64 total_size = 0;
  for (u32 i = 1; i < file->section_count; i++) {
    prefetch_headers_after(file, i);
    if (!check_section_extent(file, i))
      return false;
    // Without this limit, overlapping sections could make a small file cost any amount of work.
    total_size +=
        section_header(file, i).sh_type == SHT_NOBITS || section_header(file, i).sh_type == SHT_NULL
            ? 0
            : section_header(file, i).sh_size;
    if (total_size > 2 * file->base.origin.bytes.size)
      return reject(file, "its sections overlap one another");
    if (!read_section(file, i, rules, &deferred))
      return false;
  }
  // The symbols' string table is not an input section, but any other one, such as .stabstr, is.
  file->section_uses[deferred.strtab] = USE_NOTHING;
  if (!check_against_symbols(file, deferred.symtab_shndx))
    return false;
  if (deferred.ir_marker && rules->ir == IR_IS_CODE)
    read_embedded_ir(file, deferred.ir_marker, rules);
  if (file->split_stack_note && file->base.kind == FILE_OBJECT && !file->base.problem)
    add_non_split_symbol(file, rules);
  return !file->base.problem;
}
