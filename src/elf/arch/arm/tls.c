// Arm's thread-local storage. relocs/tls.h explains the models.
//
// The code loads each offset from a literal word near it, and the relocation is on that word. In
// the general dynamic, local dynamic and initial exec models nothing marks the instructions, so
// they stay as they are, and in an executable their GOT entries hold constants.
//
// Only TLS descriptors can be relaxed. Their code is described in "Thread-Local Storage Descriptors
// for the ARM platform", by Glauber de Oliveira Costa and Alexandre Oliva:
//
//           input                                  initial exec          local exec
//           ldr r0, word                           ldr r0, word          ldr r0, word
//   call:   bl  v(tlscall)          TLS_CALL       ldr r0, [pc, r0]      nop
//           ...
//   word:   v(tlsdesc) + (. - call) TLS_GOTDESC    the GOT entry - pc    the offset from TP
//
// In a shared library, the word is the descriptor's distance from the return address, and the call
// goes to a veneer that adds the two and jumps through the descriptor. The code may also have those
// instructions inline, each with a TLS_DESCSEQ relocation:
//
//   call:   add r0, pc, r0                         add r0, pc, r0        mov r0, r0
//           ldr r1, [r0, #4]                       ldr r1, [r0]          nop
//           blx r1                                 mov r0, r1            nop
#include "elf/arch/arm/branches.h"

static bool is_call(const ElfRela *reloc) {
  return reloc->r_type == R_ARM_TLS_CALL || reloc->r_type == R_ARM_THM_TLS_CALL;
}

// The instructions of the inline sequence

typedef struct {
  u32 mask, opcode;
} Pattern;

typedef enum { STEP_ADD, STEP_LOAD, STEP_CALL, STEP_UNKNOWN } SequenceStep;

static SequenceStep step_of(u32 instruction, bool is_thumb) {
  static const Pattern patterns[2][STEP_UNKNOWN] = {
      {{0xffff0ff0, 0xe08f0000}, {0xfff00fff, 0xe5900004}, {0xfffffff0, 0xe12fff30}},
      {{0xff78, 0x4478}, {0xffc0, 0x6840}, {0xff87, 0x4780}}};
  SequenceStep step = STEP_ADD;
  while (step < STEP_UNKNOWN &&
         (instruction & patterns[is_thumb][step].mask) != patterns[is_thumb][step].opcode)
    step++;
  return step;
}

static SequenceStep step_at(const InputSection *section, u64 offset, bool is_thumb) {
  u32 width = is_thumb ? 2 : 4;
  return fits(offset, width, section->size)
             ? step_of(load_sized(section->data + offset, width), is_thumb)
             : STEP_UNKNOWN;
}

static u32 relax_arm_step(u32 instruction, SequenceStep step, TlsModel model) {
  enum { MOV = 0xe1a00000, RD = 0xf000, RM = 0xf };
  if (step == STEP_ADD)
    return model == TLS_LOCAL_EXEC ? MOV | (instruction & (RD | RM)) : instruction;
  if (model == TLS_LOCAL_EXEC)
    return ARM_NOP;
  return step == STEP_LOAD ? instruction & ~0xfff : MOV | (instruction & RM);
}

static u32 relax_thumb_step(u32 instruction, SequenceStep step, TlsModel model) {
  enum { MOV = 0x4600, RM = 0x78, IMM5 = 0x7c0 };
  if (model == TLS_LOCAL_EXEC)
    return THUMB_NOP;
  return step == STEP_ADD    ? instruction
         : step == STEP_LOAD ? instruction & ~IMM5
                             : MOV | (instruction & RM);
}

// Scanning

static void scan_descriptor_use(Scan *scan, const ElfRela *reloc, TlsModel model) {
  bool is_thumb = reloc->r_type == R_ARM_THM_TLS_DESCSEQ16;
  if (model == TLS_DYNAMIC && is_call(reloc))
    may_need_thunk(scan);
  else if (model != TLS_DYNAMIC && !is_call(reloc) &&
           step_at(scan->section, reloc->r_offset, is_thumb) == STEP_UNKNOWN)
    refuse_tls_sequence(scan, reloc);
}

// An addend here is a distance between two places in the code, and no offset into the variable.
void arm_scan_tls(Scan *scan, const ElfRela *reloc, RelocKind kind, RelocSymbol sym) {
  TlsModel model = best_tls_model(scan->mode, sym.symbol);
  if (kind == R_DTPOFF || kind == R_TLS_LE)
    need_tls_offset(scan, reloc, kind, sym);
  else if (kind == R_TLS_LD)
    STORE_RELAXED(&scan->mark->result->needs_tls_ld, true);
  else if (kind == R_TLS_GD || kind == R_TLS_IE)
    add_needs(scan, sym, kind == R_TLS_GD ? NEEDS_TLS_GD : NEEDS_TLS_IE);
  else if (kind == R_TLSDESC_CALL)
    scan_descriptor_use(scan, reloc, model);
  else if (model != TLS_LOCAL_EXEC)
    add_needs(scan, sym, model == TLS_DYNAMIC ? NEEDS_TLSDESC : NEEDS_TLS_IE);
}

// Applying

// The addend is the word's distance from the call, plus 1 if that is in Thumb state.
static u64 descriptor_word(const RelocContext *context, const ElfRela *reloc, Symbol symbol) {
  TlsModel model = best_tls_model(context->mode, symbol);
  if (model == TLS_LOCAL_EXEC) {
    note_new_type(context, reloc, R_ARM_TLS_LE32);
    return tpoff_for(context, &(ElfRela){0}, symbol);
  }
  bool is_thumb = reloc->r_addend & THUMB_BIT;
  u64 call = reloc->r_offset - (reloc->r_addend & ~THUMB_BIT);
  u64 pc = context->address + call + pc_bias(is_thumb);
  const GotIndexes *indexes = got_indexes_for(context, reloc);
  if (model == TLS_INITIAL_EXEC) {
    note_new_type(context, reloc, R_ARM_TLS_IE32);
    return got_address(context->link, indexes->tls_ie) - pc;
  }
  u64 return_address = context->address + call + 4 + is_thumb;
  return got_address(context->link, indexes->tlsdesc) -
         (step_at(context->section, call, is_thumb) == STEP_ADD ? pc : return_address);
}

static void relax_descriptor_use(const RelocContext *context, const ElfRela *reloc, RelocType type,
                                 TlsModel model) {
  enum { ARM_LOAD = 0xe79f0000 };   // ldr r0, [pc, r0]
  enum { THUMB_LOAD = 0x44786800 }; // add r0, pc; ldr r0, [r0]
  u8 *field = field_of(context, reloc);
  u32 old = load_instruction(field, type), new;
  if (reloc->r_type == R_ARM_TLS_CALL)
    new = model == TLS_LOCAL_EXEC ? ARM_NOP : ARM_LOAD;
  else if (reloc->r_type == R_ARM_THM_TLS_CALL)
    new = model == TLS_LOCAL_EXEC ? THUMB_NOP << 16 | THUMB_NOP : THUMB_LOAD;
  else if (type.width == 2)
    new = relax_thumb_step(old, step_of(old, true), model);
  else
    new = relax_arm_step(old, step_of(old, false), model);
  store_instruction(field, type, new);
  note_new_type(context, reloc, R_ARM_NONE);
}

static void relocate_descriptor_use(const RelocContext *context, const ElfRela *reloc,
                                    RelocType type, TlsModel model) {
  Branch branch = branch_at(context, reloc, type);
  if (model != TLS_DYNAMIC)
    relax_descriptor_use(context, reloc, type, model);
  else if (is_call(reloc))
    store_branch(context, reloc, type,
                 through_veneer(context->link, branch, tlsdesc_veneer_for(context, branch)));
}

static u32 got_index_for(const RelocContext *context, const ElfRela *reloc, RelocKind kind) {
  if (kind == R_TLS_LD)
    return context->link->synthetic->got.tls_ld;
  const GotIndexes *indexes = got_indexes_for(context, reloc);
  return kind == R_TLS_GD ? indexes->tls_gd : indexes->tls_ie;
}

void arm_relocate_tls(const RelocContext *context, const ElfRela *reloc, RelocType type,
                      Symbol symbol) {
  if (type.kind == R_TLSDESC_CALL)
    relocate_descriptor_use(context, reloc, type, best_tls_model(context->mode, symbol));
  else if (type.kind == R_TLSDESC)
    store_arm_field(context, reloc, type, descriptor_word(context, reloc, symbol));
  else if (type.kind == R_TLS_LE)
    store_arm_field(context, reloc, type, tpoff_for(context, reloc, symbol));
  else if (type.kind == R_DTPOFF)
    store_arm_field(context, reloc, type, symbol.value + reloc->r_addend - context->addresses->dtp);
  else
    store_arm_field(context, reloc, type,
                    got_address(context->link, got_index_for(context, reloc, type.kind)) +
                        reloc->r_addend - (context->address + reloc->r_offset));
}
