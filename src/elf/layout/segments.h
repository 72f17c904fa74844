// Segments and their program headers, which tell the kernel and the dynamic loader what to map.
//
// Sections are for linkers and debuggers. A loader reads only the program headers, each of which
// describes a range of the file and of memory ("Program Header" in the gABI). These are the main
// ones of a small position-independent executable, as `readelf -l` shows them:
//
//   Type        Offset   VirtAddr   FileSiz   MemSiz   Flg   sections
//   PHDR        0x40     0x40       0x2d8     0x2d8    R     (the program headers themselves)
//   INTERP      0x318    0x318      0x1c      0x1c     R     .interp
//   LOAD        0        0          0x628     0x628    R     (the headers) .interp .dynsym ...
//   LOAD        0x1000   0x1000     0x165     0x165    R E   .init .plt .text .fini
//   LOAD        0x2000   0x2000     0x84      0x84     R     .rodata .eh_frame_hdr .eh_frame
//   LOAD        0x2e20   0x3e20     0x220     0x3d0    RW    ... .dynamic .got ... .data .bss
//   DYNAMIC     0x2e30   0x3e30     0x1a0     0x1a0    RW    .dynamic
//   GNU_STACK   0        0          0         0        RW
//
// Each PT_LOAD is in effect one call to mmap, and three rules follow from that:
//
// - A page has one set of permissions, so sections that share a page must share a segment.
// - Whole pages are mapped, so a segment's offset and address must be equal modulo the page size.
//   Above, the page at offset 0x2000 is mapped twice: read-only at 0x2000, and writable at 0x3000.
// - The memory between FileSiz and MemSiz is zeroed. So .bss takes no room in the file, provided
//   that it comes last in its segment.
//
// The other types load nothing. Most point at something inside a PT_LOAD that has to be found at
// run time: the loader's path, .dynamic, notes, the TLS template, .eh_frame_hdr, or the range that
// relro.h explains. PT_GNU_STACK has only flags, which say whether the stack is executable.
//
// Code is readable too, unless it is *execute-only*, which hides it from an attacker who can read
// memory. --execute-only asks for that, and so does SHF_AARCH64_PURECODE on all of a segment's
// code.
//
// A script can list the segments itself, with PHDRS. Otherwise weld makes as few PT_LOADs as the
// sections' addresses and permissions allow. A segment's PhysAddr is the LMA of its start.
#pragma once

#include "elf/layout/assign_addresses.h"
#include "elf/layout/layout.h"

typedef VEC(OutputSection *) OutputList;

// Makes Layout.segments for the current addresses, and gives a file offset to each output section
// that a PT_LOAD contains.
void make_segments(LayoutState *state);

// Completes the segments that consist of non-alloc sections, such as RISC-V's attributes or a crash
// dump's notes. Those sections have offsets only once the whole file is laid out.
void place_non_alloc_segments(LayoutState *state);

// Returns the alloc sections that are not empty, sorted by LMA or by VMA.
OutputList sort_alloc_outputs(const Layout *layout, bool by_lma);

// A section with SHF_GNU_MBIND is meant for a special kind of memory, whose number is its sh_info.
// It gets pages of its own, and a segment that tells the run time which kind to bind them to (see
// "Linux Extensions to gABI"). Returns that number, for an output section that has the flag.
u32 mbind_kind_of(const Layout *layout, const InputSections *sections, const OutputSection *output);
