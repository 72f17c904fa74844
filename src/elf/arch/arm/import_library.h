// Reading and writing Arm's import libraries, which cmse.h explains.
#pragma once

#include "base/map.h"
#include "elf/link.h"

typedef struct {
  const char *name;
  u32 address; // Without the Thumb bit.
  u32 size;
} ImportedGateway;

typedef struct {
  const char *path; // NULL if there is no library.
  VEC(ImportedGateway) gateways;
  Map numbers; // From a name to its index in `gateways`, plus one.
} ImportLibrary;

// Reads a library of secure gateways, or ends the process with an error.
ImportLibrary read_import_library(const char *path, const Target *target);

// Returns NULL if the library does not have the name.
static inline const ImportedGateway *find_imported(const ImportLibrary *library, Text name) {
  u32 number = map_get(&library->numbers, name);
  return number ? &library->gateways.items[number - 1] : NULL;
}

// Returns a library with the addresses of these global symbols.
Bytes build_import_library(const Link *link, IdList symbols);

// Lists what --out-implib writes without --cmse-implib, as in GNU ld: every global symbol that an
// object defines. Code in RAM can then be linked against a program in ROM.
IdList list_global_definitions(const Link *link);
