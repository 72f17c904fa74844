// libdw lays the object's sections out at addresses of its own choice, and relocates it to match.
#include "elf/input/source_line.h"

#include "base/dwarf.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

// Errors come in runs about one file, so the last one stays open.
static struct {
  pthread_mutex_t lock;
  const InputFile *file;
  Dwfl *session;
  Dwfl_Module *module;
} last = {.lock = PTHREAD_MUTEX_INITIALIZER};

static int look_nowhere_else(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                             const char *path, const char *link, GElf_Word sum, char **found) {
  return -1;
}

static bool has_lines(const InputFile *file) {
  for (u32 i = 1; file->kind == FILE_OBJECT && i < file->section_count; i++)
    if (strstr(section_name(file, i), "debug_line"))
      return true;
  return false;
}

static void open_module(const Libdw *dw, const InputFile *file) {
  static Dwfl_Callbacks callbacks = {.find_debuginfo = look_nowhere_else};
  callbacks.section_address = dw->dwfl_offline_section_address;
  dw->dwfl_end(last.session);
  last.file = file;
  last.session = dw->dwfl_begin(&callbacks);
  last.module = NULL;
  // It takes only whole files, and this may be part of an archive.
  int fd = memfd_create("object", MFD_CLOEXEC);
  Bytes bytes = file->origin.bytes;
  if (last.session && write(fd, bytes.data, bytes.size) == (ssize_t)bytes.size)
    last.module = dw->dwfl_report_offline(last.session, "", "", fd);
  if (!last.module)
    close(fd);
  dw->dwfl_report_end(last.session, NULL, NULL);
}

static const char *describe(const char *path, int line) {
  return path && line ? format(" at %s:%d", path, line) : NULL;
}

static const char *find_line(const Libdw *dw, Dwarf_Die *unit, u64 address) {
  Dwarf_Line *line = dw->dwarf_getsrc_die(unit, address);
  int number = 0;
  return line && dw->dwarf_lineno(line, &number) == 0
             ? describe(dw->dwarf_linesrc(line, NULL, NULL), number)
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
    const char *own =
        linkage_name_of(dw, &entry) ? linkage_name_of(dw, &entry) : dw->dwarf_diename(&entry);
    int line = 0;
    if (own && equal(own, name) && dw->dwarf_decl_line(&entry, &line) == 0)
      found = describe(dw->dwarf_decl_file(&entry), line);
  }
  return found;
}

static const char *search(const Libdw *dw, u32 section, u64 offset, const char *variable) {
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

static const char *look_up(const InputFile *file, u32 section, u64 offset, const char *variable) {
  const Libdw *dw = has_lines(file) ? load_libdw() : NULL;
  if (!dw)
    return "";
  pthread_mutex_lock(&last.lock);
  if (last.file != file)
    open_module(dw, file);
  const char *found = last.module ? search(dw, section, offset, variable) : NULL;
  pthread_mutex_unlock(&last.lock);
  return found ? found : "";
}

const char *source_of_code(const InputFile *file, u32 section, u64 offset) {
  return look_up(file, section, offset, NULL);
}

const char *source_of_symbol(const InputFile *file, u32 symbol) {
  const ElfSymbol *entry = &file->symbols.entries[symbol];
  bool is_variable = type_of(entry) == STT_OBJECT || type_of(entry) == STT_TLS;
  return look_up(file, section_index_of(&file->symbols, symbol), entry->value,
                 is_variable ? symbol_name(&file->symbols, symbol) : NULL);
}
