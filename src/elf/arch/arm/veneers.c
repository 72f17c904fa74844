// Veneers: which one a branch uses, and then their names, their sizes and their bytes. branches.h
// says when a branch needs one, veneer_search.c finds those branches, veneer_code.c has the
// instructions, and passes/thunks.h places them.
#include "elf/arch/arm/branches.h"
#include "elf/arch/arm/cortex_a8.h"

// The veneer for a relocation

static Thunk placed_for(const RelocContext *context, Branch branch, Thunk veneer) {
  veneer.thunk_section =
      thunk_section_in_reach(context->link->layout, context->id, branch.place, branch.bits - 1);
  return veneer;
}

Thunk veneer_for(const RelocContext *context, const ElfRela *reloc, Branch branch) {
  const Link *link = context->link;
  VeneerNeeds needs = {.is_thumb = branch.is_thumb,
                       .is_to_thumb = branch.destination & THUMB_BIT,
                       .is_pic = context->mode.is_pic || link->options->pic_veneer,
                       .is_execute_only = context->section->flags & SHF_ARM_PURECODE ||
                                          link->options->execute_only};
  return placed_for(context, branch,
                    (Thunk){.kind = choose_veneer(link, needs),
                            .subject = id_of(context, reloc),
                            .offset = (i32)branch.addend});
}

Thunk tlsdesc_veneer_for(const RelocContext *context, Branch branch) {
  return placed_for(context, branch,
                    (Thunk){.kind = branch.is_thumb ? THUMB_TLSDESC_CALL : ARM_TLSDESC_CALL});
}

Thunk bx_veneer_for(const RelocContext *context, const ElfRela *reloc) {
  RelocType type = look_up_reloc(&context->link->target->relocs, R_ARM_JUMP24);
  return placed_for(context, branch_at(context, reloc, type),
                    (Thunk){.kind = ARM_V4BX, .offset = register_of_bx(context->section, reloc)});
}

Branch through_veneer(const Link *link, Branch branch, Thunk veneer) {
  u64 address;
  if (find_thunk_address(link->layout, veneer, &address))
    branch.destination = address | branch.is_thumb;
  return branch;
}

// Naming and writing

static VeneerOperands operands_of(const Link *link, Thunk veneer, u64 address) {
  u64 base =
      is_jump_veneer(veneer.kind) ? call_address_by_id(link, veneer.subject) & ~THUMB_BIT : 0;
  return (VeneerOperands){.address = address, .destination = base + veneer.offset};
}

// The names are GNU ld's, by which gdb steps through a veneer and Linux leaves it out of kallsyms.
static const char *name_of_veneer(ThunkNamer *namer, Thunk veneer, bool is_thumb) {
  if (is_erratum_patch(veneer.kind))
    return format("__cortex_a8_%lx_veneer",
                  namer->link->layout->section_addresses[veneer.subject] + veneer.offset);
  if (veneer.kind == ARM_V4BX)
    return format("__bx_r%lu", veneer.offset);
  if (!is_jump_veneer(veneer.kind))
    return "__tlsdesc_veneer";
  const char *suffix = (veneer.offset & THUMB_BIT) == is_thumb ? "veneer"
                       : is_thumb                              ? "from_thumb"
                                                               : "from_arm";
  veneer.offset &= ~THUMB_BIT;
  return format("__%s_%s", name_thunk_target(namer, veneer), suffix);
}

void arm_name_veneer(ThunkNamer *namer, const Thunk *veneer) {
  VeneerCode code = assemble_veneer(veneer->kind, (VeneerOperands){0});
  bool is_thumb = equal(code.parts[0].mapping, "$t");
  add_thunk_symbol(namer, name_of_veneer(namer, *veneer, is_thumb), is_thumb, code.size);
  for (u32 i = 0; i < code.part_count; i++)
    add_mapping_symbol(namer, code.parts[i].mapping, code.parts[i].offset);
}

bool make_room_for_veneers(RelaxPass *relax) {
  // Veneers that shared a page with later code, or moved it within its page, would themselves
  // bring about the Cortex-A8 erratum.
  ThunkSizes sizes = {.page_size = fixes_cortex_a8(relax->link) ? CORTEX_A8_PAGE : 0};
  _Static_assert(VENEER_KIND_COUNT <= +MOST_THUNK_KINDS, "ThunkSizes has a size for each kind");
  for (VeneerKind kind = 0; kind < VENEER_KIND_COUNT; kind++)
    sizes.of_kind[kind] = assemble_veneer(kind, (VeneerOperands){0}).size;
  return size_thunk_sections(relax, &sizes);
}

static void write_veneer(const Image *image, Thunk veneer, u8 *out) {
  u64 address = thunk_address(image->link->layout, veneer);
  VeneerCode code = is_erratum_patch(veneer.kind)
                        ? apply_cortex_a8_patch(image, veneer)
                        : assemble_veneer(veneer.kind, operands_of(image->link, veneer, address));
  memcpy(out, code.bytes, code.size);
}

void arm_write_veneers(const Image *image) { write_each_thunk(image, write_veneer); }
