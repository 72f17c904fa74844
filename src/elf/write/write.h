// The last phase: writing the output file.
//
// Layout has fixed the offset of every byte, so threads can fill in the file in any order. Output
// sections would be poor units of work, as one .text or .debug_info can be most of the file. So the
// file is divided into *spans* of about 256 KiB, each of which is a task:
//
//   file    | headers | .rodata | .text                                 | .data | .symtab ...
//   inputs  |         | a.o b.o | a.o   b.o   c.o     | d.o  e.o  | f.o | a.o   |
//   spans   | 0       | 1       | 2                   | 3         | 4   | 5     | 6
//
// A span lies in one output section, with the padding that follows the section. The thread copies
// each input section in the span, applies its relocations while the bytes are still in cache, and
// fills the gaps. Only a plain input section with no relocations is divided. Any other stays in one
// span, which can therefore be longer. Threads share a large one within its span: see
// relocs/slices.h.
//
// The spans that end in one huge page of the file are written together, just after that page has
// been faulted in: see fill_by_pages in base/output_file.h.
//
// The bytes that the linker makes itself are written after all spans: thunks, a script's data,
// synthetic sections such as .got and .symtab, and the headers.
//
// The build id is a hash of the whole file, and reading the file again for it would be slow. So a
// thread hashes its span as soon as it has written it, unless the span has bytes that come later.
// Those spans are hashed at the end, and the id is the hash of all the spans' hashes. The spans
// depend on the layout alone, so the id is the same for any number of threads.
#pragma once

#include "elf/debug/compress_and_separate.h"
#include "elf/link.h"

// Writes the output file, and reports relocations that do not fit.
FileSizes write_output(const Link *link);
