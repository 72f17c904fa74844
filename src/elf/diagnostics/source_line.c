// Source lines, by way of libdw. An object's sections have no addresses yet, so libdw gives them
// addresses of its own and relocates the debug information to match. A lookup therefore adds
// its offset to the address that libdw chose for the section.
#include "elf/diagnostics/source_line.h"

#include "base/file.h"
#include "base/hint.h"
#include "elf/debug/libdw.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

// Consecutive errors tend to be about the same file, so the last file stays open.
static struct {
  const ElfFile *file;
  Dwfl *session;
  Dwfl_Module *module;
} last;

// Keeps libdw from searching for a separate debug file.
static int find_no_debuginfo(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                             const char *path, const char *link, GElf_Word sum, char **found) {
  return -1;
}

static bool has_lines(const ElfFile *file) {
  for (u32 i = 1; file->base.kind == FILE_OBJECT && i < file->section_count; i++)
    if (strstr(section_name(file, i), "debug_line"))
      return true;
  return false;
}

static void open_module(const Libdw *dw, const ElfFile *file) {
  static Dwfl_Callbacks callbacks = {.find_debuginfo = find_no_debuginfo};
  callbacks.section_address = dw->dwfl_offline_section_address;
  dw->dwfl_end(last.session);
  last.file = file;
  last.session = dw->dwfl_begin(&callbacks);
  last.module = NULL;
  // libdw takes only whole files, and the object may be a member of an archive.
  int fd = memfd_create("object", MFD_CLOEXEC);
  if (last.session && write_descriptor(fd, file->base.origin.bytes) == 0)
    last.module = dw->dwfl_report_offline(last.session, "", "", fd);
  if (!last.module)
    close(fd);
  dw->dwfl_report_end(last.session, NULL, NULL);
}

static const char *describe_line(const char *path, int line) {
  return path && line ? format(" at %s:%d", path, line) : NULL;
}

static const char *find_line(const Libdw *dw, Dwarf_Die *unit, u64 address) {
  Dwarf_Line *line = dw->dwarf_getsrc_die(unit, address);
  int number = 0;
  return line && dw->dwarf_lineno(line, &number) == 0
             ? describe_line(dw->dwarf_linesrc(line, NULL, NULL), number)
             : NULL;
}

static const char *find_variable(const Libdw *dw, Dwarf_Die *scope, const char *name, u32 depth) {
  enum { DEEPEST_NAMESPACE = 32 };
  const char *found = NULL;
  Dwarf_Die entry;
  for (int end = dw->dwarf_child(scope, &entry); !end && !found;
       end = dw->dwarf_siblingof(&entry, &entry)) {
    if (dw->dwarf_tag(&entry) == DW_TAG_namespace && depth < DEEPEST_NAMESPACE)
      found = find_variable(dw, &entry, name, depth + 1);
    if (dw->dwarf_tag(&entry) != DW_TAG_variable || dw->dwarf_hasattr(&entry, DW_AT_declaration))
      continue;
    const char *entry_name =
        linkage_name_of(dw, &entry) ? linkage_name_of(dw, &entry) : dw->dwarf_diename(&entry);
    int line = 0;
    if (entry_name && equal(entry_name, name) && dw->dwarf_decl_line(&entry, &line) == 0)
      found = describe_line(dw->dwarf_decl_file(&entry), line);
  }
  return found;
}

static const char *search_units(const Libdw *dw, u32 section, u64 offset, const char *variable) {
  Dwarf_Addr file_bias, bias;
  Elf *elf = dw->dwfl_module_getelf(last.module, &file_bias);
  const GElf_Shdr *header = dw->gelf_getshdr(dw->elf_getscn(elf, section), &(GElf_Shdr){0});
  const char *found = NULL;
  for (Dwarf_Die *unit = NULL;
       header && !found && (unit = dw->dwfl_module_nextcu(last.module, unit, &bias));)
    found = variable ? find_variable(dw, unit, variable, 0)
                     : find_line(dw, unit, header->sh_addr + offset + file_bias - bias);
  return found;
}

static const char *look_up(const ElfFile *file, u32 section, u64 offset, const char *variable) {
  const Libdw *dw = load_libdw();
  if (dw && last.file != file)
    open_module(dw, file);
  return last.module ? search_units(dw, section, offset, variable) : NULL;
}

static const char *look_up_code(const void *file, u64 section, u64 offset) {
  return look_up(file, section, offset, NULL);
}

static const char *look_up_symbol(const void *file, u64 symbol, u64 unused) {
  const SymbolTable *table = &((const ElfFile *)file)->symbols;
  const ElfSym *entry = &table->entries[symbol];
  bool is_variable = st_type(entry) == STT_OBJECT || st_type(entry) == STT_TLS;
  return look_up(file, section_index_of(table, symbol), entry->st_value,
                 is_variable ? symbol_name(table, symbol) : NULL);
}

// libdw exits when it runs out of memory, and damaged debug information can crash it, so the lookup
// runs in a child process.
static const char *look_up_in_child(HintFinder *find, const ElfFile *file, u64 index, u64 offset) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static HintProcess process;
  static const ElfFile *last_file;
  static bool last_has_lines;
  pthread_mutex_lock(&lock);
  last_has_lines = file == last_file ? last_has_lines : has_lines(file);
  last_file = file;
  const char *found = last_has_lines ? find_hint(&process, find, file, index, offset) : NULL;
  pthread_mutex_unlock(&lock);
  return found ? found : "";
}

const char *source_of_code(const ElfFile *file, u32 section, u64 offset) {
  return look_up_in_child(look_up_code, file, section, offset);
}

const char *source_of_symbol(const ElfFile *file, u32 symbol) {
  return look_up_in_child(look_up_symbol, file, symbol, 0);
}
