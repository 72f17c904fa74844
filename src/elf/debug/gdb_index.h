// .gdb_index (--gdb-index), which lets gdb start without reading all the debug information.
//
// DWARF is divided into *compilation units* (CUs), one for each source file, and perhaps *type
// units*, which hold one type each. To act on `break parse`, gdb must find the CU that defines
// `parse`. Without an index it reads them all. The index has five areas after its header:
//
//   CU list         CU 0 is at offset 0 of .debug_info, CU 1 at 0x5e, ...
//   types CU list   the same for type units, with their signatures
//   address area    the code from 0x1129 to 0x1160 belongs to CU 1, ...
//   symbol table    a hash table: for each name, two offsets into the constant pool
//   constant pool   each name's *CU vector* ("a function, in CU 1"), and then the names
//
// weld writes version 8. See the appendix ".gdb_index section format" in gdb's manual.
#pragma once

#include "elf/debug/rewrite_non_alloc.h"
#include "elf/link.h"

// `image` is the linked file, and `sections` is its list of sections.
Bytes make_gdb_index(Bytes image, const ImageSections *sections, const Link *link);
