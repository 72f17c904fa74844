// libdw, elfutils' reader of DWARF debug information. It serves --gdb-index, and finds source lines
// for error messages. Few links need either, so the library is loaded on first use and called
// through a table of function pointers.
#pragma once

#include "base/types.h"
#include "elf/format.h" // It must come before the <elf.h> that libdw includes.

#include <dwarf.h>
#include <elfutils/libdwfl.h>

// clang-format off
#define LIBDW_FUNCTIONS(X) \
  X(dwarf_attr_integrate) X(dwarf_begin_elf) X(dwarf_child) X(dwarf_cu_info) X(dwarf_cuoffset) \
  X(dwarf_decl_file) X(dwarf_decl_line) X(dwarf_diename) X(dwarf_dieoffset) X(dwarf_formref_die) \
  X(dwarf_formstring) X(dwarf_get_units) X(dwarf_getsrc_die) X(dwarf_hasattr) \
  X(dwarf_hasattr_integrate) X(dwarf_lineno) X(dwarf_linesrc) X(dwarf_offdie) X(dwarf_ranges) \
  X(dwarf_siblingof) X(dwarf_srclang) X(dwarf_tag) X(dwfl_begin) X(dwfl_end) \
  X(dwfl_module_getelf) X(dwfl_module_nextcu) X(dwfl_offline_section_address) X(dwfl_report_end) \
  X(dwfl_report_offline) X(gelf_getshdr) X(elf_getscn) X(elf_memory) X(elf_version)
// clang-format on

typedef struct {
#define AS_MEMBER(name) __typeof__(name) *name;
  LIBDW_FUNCTIONS(AS_MEMBER)
#undef AS_MEMBER
} Libdw;

// Returns NULL if libdw is not installed.
const Libdw *load_libdw(void);

// Returns the symbol name (DW_AT_linkage_name) of a debugging information entry, or NULL.
const char *linkage_name_of(const Libdw *dw, Dwarf_Die *entry);
