// The Cortex-A8 workaround, which cortex_a8.h explains: finding the branches, and then patching
// them.
#include "elf/arch/arm/cortex_a8.h"

#include "elf/arch/arm/branches.h"
#include "elf/sections/mapping_symbols.h"

#include <stdlib.h>

enum { LAST_HALFWORD = CORTEX_A8_PAGE - 2, PATCH_REACH_LOG2 = 24 };

// Decoding

static bool starts_thumb32(const u8 *halfword) { return halfword[1] >= 0xe8; }

// The encodings of B<cond>.W with the last two conditions are other instructions.
static bool is_wide_branch(u32 instruction) {
  u32 opcode = instruction & THUMB_BRANCH_OPCODE;
  return opcode == THUMB_B || opcode == THUMB_BL || opcode == THUMB_BLX ||
         (opcode == THUMB_B_COND && bits_of(instruction, 22, 4) < 14);
}

static bool is_conditional(u32 instruction) {
  return (instruction & THUMB_BRANCH_OPCODE) == THUMB_B_COND;
}

// Returns a destination with the Thumb bit.
static u32 decode_destination(u32 instruction, u32 place) {
  Form form = is_conditional(instruction) ? FORM_THUMB_JUMP19 : FORM_THUMB_BRANCH;
  u32 offset = decode_field(instruction, (RelocType){.form = form}), pc = place + pc_bias(true);
  return is_blx(instruction, form) ? (pc & ~3) + offset : (pc + offset) | THUMB_BIT;
}

static bool is_affected(u32 place, u32 destination) {
  return place % CORTEX_A8_PAGE == LAST_HALFWORD &&
         destination / CORTEX_A8_PAGE == place / CORTEX_A8_PAGE;
}

static Thunk patch_for(const Link *link, SectionId id, u32 offset, u32 instruction,
                       u32 destination) {
  u64 place = link->layout->section_addresses[id] + offset;
  return (Thunk){.thunk_section = thunk_section_in_reach(link->layout, id, place, PATCH_REACH_LOG2),
                 .kind = is_conditional(instruction) ? THUMB_CONDITIONAL_PATCH
                         : destination & THUMB_BIT   ? THUMB_PATCH
                                                     : ARM_PATCH,
                 .subject = id,
                 .offset = offset};
}

// Finding the branches

// Bytes at the end of a page that look like a branch after another 32-bit instruction.
typedef struct {
  u32 offset, destination;
} Suspect;

typedef VEC(Suspect) Suspects;

static Suspects find_suspects(const InputSection *section, u64 address) {
  Suspects suspects = {0};
  for (u64 at = (LAST_HALFWORD - address) % CORTEX_A8_PAGE; fits(at, 4, section->size);
       at += CORTEX_A8_PAGE) {
    const u8 *code = section->data + at;
    if (at >= 4 && is_wide_branch(load_thumb32(code)) && starts_thumb32(code - 4) &&
        !is_wide_branch(load_thumb32(code - 4)))
      PUSH(&suspects, (Suspect){at, decode_destination(load_thumb32(code), address + at)});
  }
  return suspects;
}

// Returns where a relocation will send its branch, or 0 if that is nowhere or to a veneer.
static u32 relocated_destination(const RelocContext *context, const ElfRela *reloc) {
  RelocType type = look_up_reloc(&context->link->target->relocs, reloc->r_type);
  Symbol symbol = symbol_for(context, reloc);
  if (type.kind != R_BRANCH || is_absent(symbol) || symbol.kind == SYMBOL_DISCARDED)
    return 0;
  Branch branch = branch_for(context, reloc, type, symbol);
  return needs_veneer(branch) ? 0 : branch.destination;
}

static int compare_to_suspect(const void *offset, const void *suspect) {
  u64 a = *(const u64 *)offset, b = ((const Suspect *)suspect)->offset;
  return (a > b) - (a < b);
}

static void follow_relocs(const RelocContext *context, Suspects suspects) {
  for (u32 i = 0; i < context->reloc_count; i++) {
    const ElfRela *reloc = &context->relocs[i];
    u64 offset = reloc->r_offset;
    Suspect *suspect =
        (context->address + offset) % CORTEX_A8_PAGE == LAST_HALFWORD && reloc->r_type
            ? bsearch(&offset, suspects.items, suspects.count, sizeof *suspect, compare_to_suspect)
            : NULL;
    if (suspect)
      suspect->destination = relocated_destination(context, reloc);
  }
}

// A halfword that cannot start a 32-bit instruction must end an instruction. So an offset starts
// one if an even number of halfwords that could do so come straight before it.
static bool starts_instruction(const u8 *code, u64 start, u64 offset) {
  u64 first = offset;
  while (first >= start + 2 && starts_thumb32(code + first - 2))
    first -= 2;
  return (offset - first) % 4 == 0;
}

static bool is_thumb_instruction(const Link *link, SectionId id, u64 offset) {
  Mapping mapping = mapping_at(link->sections, link->symbols, id, offset + 4);
  return mapping.letter == 't' && mapping.start <= offset &&
         starts_instruction(link->sections->all[id].data, mapping.start, offset);
}

void request_cortex_a8_patches(RelaxPass *relax, SectionId id) {
  const Link *link = relax->link;
  RelocContext context = dry_run_context(link, id);
  Suspects suspects =
      context.section->data ? find_suspects(context.section, context.address) : (Suspects){0};
  if (suspects.count)
    follow_relocs(&context, suspects);
  EACH(suspect, suspects)
    if (suspect->destination &&
        is_affected(context.address + suspect->offset, suspect->destination) &&
        is_thumb_instruction(link, id, suspect->offset - 4))
      request_thunk(relax, patch_for(link, id, suspect->offset,
                                     load_thumb32(context.section->data + suspect->offset),
                                     suspect->destination));
}

// Patching

VeneerCode apply_cortex_a8_patch(const Image *image, Thunk patch) {
  const Link *link = image->link;
  u32 place = link->layout->section_addresses[patch.subject] + patch.offset;
  u32 address = thunk_address(link->layout, patch);
  // Several patches may be for one branch, and only the one that is still wanted may look at it.
  if (patch.thunk_section !=
      thunk_section_in_reach(link->layout, patch.subject, place, PATCH_REACH_LOG2))
    return (VeneerCode){0};
  u8 *field = image->data + file_offset_of(link->layout, patch.subject) + patch.offset;
  u32 old = load_thumb32(field), destination = decode_destination(old, place);
  if (!is_affected(place, destination))
    return (VeneerCode){0};
  Branch branch = {.place = place,
                   .destination = address | (patch.kind != ARM_PATCH),
                   .bits = PATCH_REACH_LOG2 + 1,
                   .is_thumb = true,
                   .can_exchange = true};
  if (needs_veneer(branch))
    report_error(patch.subject,
                 "%s: the patch for a Cortex-A8 erratum is out of branch range; split the section, "
                 "or link with --no-fix-cortex-a8",
                 describe_place(link->sections, patch.subject, patch.offset));
  store_thumb32(field, with_thumb_branch_offset(is_conditional(old) ? THUMB_B : old,
                                                offset_of_branch(branch)));
  return assemble_veneer(patch.kind, (VeneerOperands){.address = address,
                                                      .destination = destination,
                                                      .condition = bits_of(old, 22, 4),
                                                      .next = place + 4});
}
