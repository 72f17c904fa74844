// Workarounds for errata 843419 and 835769 of the Cortex-A53, which are described in Arm's
// "Cortex-A53 MPCore Software Developers Errata Notice".
//
// Early revisions of that core may execute two sequences of instructions wrongly. weld breaks up
// each sequence by moving its last instruction to a patch, which is placed like a thunk (see
// passes/thunks.h). The moved instruction is not PC-relative, so it does the same there.
//
// Erratum 843419 (--fix-cortex-a53-843419) may give a load or store the wrong address. It needs an
// ADRP in one of the last two words of a 4 KiB page, so only the linker can know where it occurs:
//
//   ...ff8:  adrp x0, v               ADR_PREL_PG_HI21     =>          adrp x0, v
//            ldr  x1, [x2]            (any load or store)              ldr  x1, [x2]
//            (perhaps one more instruction)                            (likewise)
//            ldr  x3, [x0, :lo12:v]   LDST64_ABS_LO12_NC               b    patch
//   next:                                                       next:  ...
//                                                               patch: ldr  x3, [x0, :lo12:v]
//                                                                      b    next
//
// Erratum 835769 (--fix-cortex-a53-835769) may give a 64-bit multiply-accumulate the wrong result
// if it comes directly after a load or store:
//
//            ldr  x1, [x2]                                 =>          ldr  x1, [x2]
//            madd x3, x4, x5, x6                                       b    patch
//   next:                                                       next:  ...
//                                                               patch: madd x3, x4, x5, x6
//                                                                      b    next
//
// The notice has further conditions for each. A needless patch is harmless, so the tests here leave
// those out.
#include "elf/arch/aarch64/aarch64.h"
#include "elf/arch/aarch64/thunks.h"
#include "elf/sections/mapping_symbols.h"

// Finding the sequences

static bool is_load_or_store(u32 instruction) { return (instruction & 0x0a000000) == 0x08000000; }

// Whether an instruction is of the class "load/store register (unsigned immediate)".
static bool has_unsigned_offset(u32 instruction) {
  return (instruction & 0x3b000000) == 0x39000000;
}

// MADD, MSUB, SMADDL, SMSUBL, UMADDL and UMSUBL. With register 31 (xzr) as the addend, they are
// plain multiplications.
static bool is_multiply_accumulate(u32 instruction) {
  u32 operation = instruction >> 21 & 7, addend = instruction >> 10 & 31;
  return instruction >> 24 == 0x9b && (operation == 0 || operation == 1 || operation == 5) &&
         addend != 31;
}

static bool can_end_erratum(u32 instruction) {
  return has_unsigned_offset(instruction) || is_multiply_accumulate(instruction);
}

// Code sections may hold data, which must not be patched.
static void request_patch(RelaxPass *relax, SectionId id, u64 offset) {
  const Link *link = relax->link;
  if (mapping_at(link->sections, link->symbols, id, offset).letter == 'd')
    return;
  u64 place = link->layout->section_addresses[id] + offset;
  request_thunk(relax, (Thunk){.thunk_section = thunk_section_near(link->layout, id, place),
                               .kind = THUNK_ERRATUM_PATCH,
                               .subject = id,
                               .offset = offset});
}

// Looks for an ADRP at `offset`, and a third or fourth instruction whose base is the ADRP's result.
static void find_843419_at(RelaxPass *relax, SectionId id, u64 offset) {
  const InputSection *section = &relax->link->sections->all[id];
  if (!fits(offset, 12, section->size) || !is_adrp(load32(section->data + offset)) ||
      !is_load_or_store(load32(section->data + offset + 4)))
    return;
  for (u64 last = offset + 8; last <= offset + 12 && fits(last, 4, section->size); last += 4) {
    u32 instruction = load32(section->data + last);
    if (has_unsigned_offset(instruction) &&
        (instruction >> 5 & 31) == (section->data[offset] & 31)) {
      request_patch(relax, id, last);
      return;
    }
  }
}

void find_errata(RelaxPass *relax, SectionId id) {
  const InputSection *section = &relax->link->sections->all[id];
  u64 start = relax->layout->section_addresses[id];
  if (!section->data || start % 4)
    return;
  for (u64 end = page_of(start) + 0x1000 - start;
       relax->link->options->fix_cortex_a53_843419 && end <= section->size; end += 0x1000) {
    find_843419_at(relax, id, end - 8);
    find_843419_at(relax, id, end - 4);
  }
  for (u64 at = 4; relax->link->options->fix_cortex_a53_835769 && fits(at, 4, section->size);
       at += 4)
    if (is_multiply_accumulate(load32(section->data + at)) &&
        is_load_or_store(load32(section->data + at - 4)))
      request_patch(relax, id, at);
}

// Naming and writing the patches

// The name is lld's for 843419, and has the address that the instruction is moved from.
void name_erratum_patch(ThunkNamer *namer, Thunk patch) {
  enum { PATCH_SIZE = 8 };
  const Link *link = namer->link;
  u32 instruction = load32(link->sections->all[patch.subject].data + patch.offset);
  add_thunk_symbol(namer,
                   format("__CortexA53%d_%lX",
                          is_multiply_accumulate(instruction) ? 835769 : 843419,
                          link->layout->section_addresses[patch.subject] + patch.offset),
                   0, PATCH_SIZE);
}

// Under --emit-relocs, an instruction's relocation moves with it.
static void move_reloc(const Image *image, Thunk patch, u64 distance) {
  RelocContext context = make_reloc_context(image, patch.subject);
  const ElfRela *rewritten = image->rewritten_relocs[patch.subject];
  for (u32 i = 0; i < context.reloc_count; i++)
    if (context.relocs[i].r_offset == patch.offset) {
      ElfRela moved = rewritten ? rewritten[i] : context.relocs[i];
      moved.r_offset += distance;
      note_rewrite(&context, &context.relocs[i], moved);
    }
}

// A patch stays empty in two cases. A later layout pass may have requested another patch for the
// same instruction in a nearer thunk section, or a relocation may have rewritten the instruction to
// one that has no erratum.
void write_erratum_patch(const Image *image, Thunk patch, u32 *code) {
  const Link *link = image->link;
  u8 *field = image->data + file_offset_of(link->layout, patch.subject) + patch.offset;
  u64 place = link->layout->section_addresses[patch.subject] + patch.offset;
  u64 distance = thunk_address(link->layout, patch) - place;
  if (patch.thunk_section != thunk_section_near(link->layout, patch.subject, place) ||
      !can_end_erratum(load32(field)))
    return;
  if (!fits_in_bits(distance + 4, RANGE_SIGNED, 28))
    report_error(patch.subject,
                 "%s: the patch for a Cortex-A53 erratum is out of branch range; split the section",
                 describe_place(link->sections, patch.subject, patch.offset));
  code[0] = load32(field);
  code[1] = encode_b(-distance);
  store32(field, encode_b(distance));
  if (image->rewritten_relocs)
    move_reloc(image, patch, distance);
}
