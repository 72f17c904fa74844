// x86-64's instruction rewrites: relaxing loads from the GOT (synthetic/got.h), and the transitions
// between TLS models (relocs/tls.h). Unlike the relaxation in layout/relax.h, none changes a size.
//
// A rewrite has two halves. A predicate examines the input's bytes, and both scanning and applying
// call it. A relax_* function changes the opcodes around `field`, the relocated field in the
// output, and leaves the value to its caller in relocs.c.
//
// The listings show the input on the left and the output on the right. Relocation types are given
// without "R_X86_64_", and those on the right are what --emit-relocs writes.
#pragma once

#include "elf/arch/x86.h"

// Loads from the GOT

// A symbol that is defined in this module and cannot be preempted is at a known distance, so the
// code need not load its address ("Optimize GOTPCRELX Relocations" in the psABI):
//
//   mov x@GOTPCREL(%rip), %rax   REX_GOTPCRELX   =>   lea x(%rip), %rax   PC32
//   call *f@GOTPCREL(%rip)       GOTPCRELX       =>   addr32 call f       PC32
//   jmp *f@GOTPCREL(%rip)        GOTPCRELX       =>   nop; jmp f          PC32
//
// The `mov` may also have GOTPCRELX or CODE_4_GOTPCRELX. A direct branch is one byte shorter than
// an indirect one. The prefix or `nop` goes in front, so that the field stays where it is.
bool is_relaxable_got_load(RelocSite site);
void relax_got_load(u8 *field);

// Whether the relaxed instruction would reach the symbol. If it would not,
// x86_64_add_far_got_entries() has given the symbol a GOT entry.
static ALWAYS_INLINE bool is_within_pc32_range(const RelocContext *context, const ElfRela *reloc,
                                               Symbol symbol) {
  return fits_in_bits(symbol.value + reloc->r_addend - (context->address + reloc->r_offset),
                      RANGE_SIGNED, 32);
}

// TLS transitions

TlsCall match_tls_call(RelocSite site);
i64 offset_into_variable(RelocSite site);

// General dynamic to local exec. In an executable, the offset of one of its own variables from the
// thread pointer is a link-time constant:
//
//   data16 lea x@tlsgd(%rip), %rdi            TLSGD   =>   mov %fs:0, %rax
//   data16 data16 rex64 call __tls_get_addr   PLT32        lea x@tpoff(%rax), %rax   TPOFF32
//
// Both forms are 16 bytes; the prefixes are there to make them so. Returns the new field.
u8 *relax_gd_to_le(u8 *field, TlsCall call);

// General dynamic to initial exec, for a shared library's variable. The loader puts the offset in
// the GOT. Returns the new field.
//
//   data16 lea x@tlsgd(%rip), %rdi            TLSGD  =>  mov %fs:0, %rax
//   data16 data16 rex64 call __tls_get_addr   PLT32      add x@gottpoff(%rip), %rax   GOTTPOFF
u8 *relax_gd_to_ie(u8 *field, TlsCall call);

// Local dynamic to local exec. The thread pointer replaces the address of the module's TLS block,
// and every offset that is added to it later changes to match:
//
//   lea x@tlsld(%rip), %rdi    TLSLD      =>   mov %fs:0, %rax
//   call __tls_get_addr        PLT32           nopl (%rax)
//   lea x@dtpoff(%rax), %rcx   DTPOFF32        lea x@tpoff(%rax), %rcx   TPOFF32
void relax_ld_to_le(u8 *field, TlsCall call);

// TLSDESC to initial exec:
//
//   lea x@tlsdesc(%rip), %rax   GOTPC32_TLSDESC   =>   mov x@gottpoff(%rip), %rax   GOTTPOFF
//   call *x@tlscall(%rax)       TLSDESC_CALL           xchg %ax, %ax
//
// The two instructions need not be adjacent, so relax_tlsdesc_call() rewrites the second.
bool is_tlsdesc_lea(RelocSite site);
void relax_tlsdesc_to_ie(u8 *field);

// Initial exec to local exec. Any other instruction stays, and its GOT entry holds the constant.
//
//   mov x@gottpoff(%rip), %reg   GOTTPOFF          =>   mov $x@tpoff, %reg   TPOFF32
//   add x@gottpoff(%rip), %reg   GOTTPOFF          =>   add $x@tpoff, %reg   TPOFF32
//
// TLSDESC to local exec changes its first instruction in the same way:
//
//   lea x@tlsdesc(%rip), %rax    GOTPC32_TLSDESC   =>   mov $x@tpoff, %rax   TPOFF32
//   call *x@tlscall(%rax)        TLSDESC_CALL           xchg %ax, %ax
bool can_relax_ie_to_le(RelocSite site);
void relax_load_to_le(u8 *field, const ElfRela *reloc);
