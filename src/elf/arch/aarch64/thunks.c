// AArch64's thunks: finding the branches that need one, and writing their code. passes/thunks.h
// explains thunks in general.
//
// B and BL (R_AARCH64_JUMP26 and R_AARCH64_CALL26) reach 128 MiB. A branch that must go farther
// goes to a thunk, which jumps through a register. The linker may overwrite x16 and x17 (IP0 and
// IP1) at any such branch: see "Call and Jump relocations" in AAELF64. Both forms of thunk are
// position-independent:
//
//   Input                Output, within 4 GiB              Output, at any distance
//   bl f   CALL26   =>          bl   thunk                        bl   thunk
//                        thunk: adrp x16, f                thunk: adr  x17, thunk
//                               add  x16, x16, :lo12:f            movz x16, #G0(f - thunk)
//                               br   x16                          movk x16, #G1(f - thunk), lsl 16
//                                                                 movk x16, #G2(f - thunk), lsl 32
//                                                                 movk x16, #G3(f - thunk), lsl 48
//                                                                 add  x16, x16, x17
//                                                                 br   x16
//
// All thunks of a link have the same size, which is that of the second form if any may need it.
//
// With branch target identification (BTI), `br` faults unless it arrives at a landing pad, and
// compilers leave the pad out of a function that is only called directly. The thunk then jumps to a
// second thunk near the function:
//
//   pad:   bti c
//          b    f
#include "elf/arch/aarch64/thunks.h"

#include "base/atomic.h"
#include "base/parallel.h"
#include "elf/arch/aarch64/aarch64.h"

// The spacing leaves 32 MiB of a branch's reach for the thunks themselves.
enum { THUNK_SECTION_SPACING = 96 << 20, ADRP_THUNK_SIZE = 12, MOVW_THUNK_SIZE = 28 };
enum {
  ADRP_X16 = 0x90000010,
  ADD_X16 = 0x91000210,
  MOVZ_X16 = 0xd2800010,
  MOVK_X16 = 0xf2800010,
  ADR_X17 = 0x10000011,
  ADD_X17_TO_X16 = 0x8b110210,
  BR_X16 = 0xd61f0200,
};

typedef struct {
  RelaxPass *relax;
  bool may_need_thunks;   // If false, the scan looks only for errata.
  bool needs_movw_thunks; // A target may be beyond the reach of an ADRP in its thunk.
} ThunkScan;

u64 thunk_for(const RelocContext *context, const ElfRela *reloc, u64 target) {
  Thunk thunk = {
      .kind = THUNK_LONG_BRANCH, .subject = id_of(context, reloc), .offset = reloc->r_addend};
  return context->section->flags & SHF_EXECINSTR &&
                 find_thunk(context->link->layout, context->id, context->address + reloc->r_offset,
                            BRANCH_REACH, &thunk)
             ? thunk_address(context->link->layout, thunk)
             : target;
}

// Returns the section that holds a thunk's target if BTI forbids a `br` to that target, or else 0.
// PACIASP and PACIBSP, which sign the return address, count as landing pads.
static SectionId section_needing_landing_pad(const Link *link, Thunk thunk) {
  enum { BTI_J = 0xd503249f, BTI_JC = 0xd50324df, PACIASP = 0xd503233f, PACIBSP = 0xd503237f };
  Symbol symbol = symbol_by_id(link->symbols, thunk.subject);
  const InputSection *section = &link->sections->all[symbol.section];
  u64 offset = symbol.value + thunk.offset;
  if (!link->synthetic->plt.options.has_landing_pads || is_called_through_plt(symbol) ||
      section->kind != SECTION_PLAIN || !(section->flags & SHF_EXECINSTR) || !section->data ||
      !fits(offset, 4, section->size))
    return 0;
  u32 first = load32(section->data + offset);
  bool has_pad =
      first == BTI_C || first == BTI_J || first == BTI_JC || first == PACIASP || first == PACIBSP;
  return has_pad ? 0 : written_section(link->folding, symbol.section);
}

static void find_far_branches(ThunkScan *scan, SectionId id) {
  const Link *link = scan->relax->link;
  RelocContext context = dry_run_context(link, id);
  for (u32 i = 0; i < context.reloc_count; i++) {
    const ElfRela *reloc = &context.relocs[i];
    if (reloc->r_type != R_AARCH64_CALL26 && reloc->r_type != R_AARCH64_JUMP26)
      continue;
    Symbol symbol = symbol_for(&context, reloc);
    u64 place = context.address + reloc->r_offset,
        target = call_address_for(&context, reloc, symbol) + reloc->r_addend;
    if (fits_in_bits(target - place, RANGE_SIGNED, 28) || is_unresolved_weak(symbol))
      continue;
    Thunk thunk = {.thunk_section = thunk_section_near(link->layout, id, place),
                   .kind = THUNK_LONG_BRANCH,
                   .subject = id_of(&context, reloc),
                   .offset = reloc->r_addend};
    request_thunk(scan->relax, thunk);
    SectionId pad_section = section_needing_landing_pad(link, thunk);
    if (pad_section) {
      Thunk pad = thunk;
      pad.kind = THUNK_LANDING_PAD;
      pad.thunk_section = thunk_section_near(link->layout, pad_section, target);
      request_thunk(scan->relax, pad);
    }
    if (!fits_in_bits(target - place, RANGE_SIGNED, 32))
      STORE_RELAXED(&scan->needs_movw_thunks, true);
  }
}

static void scan_code(void *context, u32 begin, u32 end) {
  ThunkScan *scan = context;
  const Layout *layout = scan->relax->layout;
  for (u32 i = begin; i < end; i++) {
    SectionId id = layout->inputs.ids[layout->relaxation.code.items[i]];
    if (scan->may_need_thunks)
      find_far_branches(scan, id);
    find_errata(scan->relax, id);
  }
}

// If all code lies within half a branch's reach, no branch to code needs to be examined.
static bool is_code_spread_out(const Layout *layout) {
  AddressRange code = range_of_code(layout);
  return code.end - code.start > BRANCH_REACH / 2;
}

static u64 target_of(const Link *link, Thunk thunk) {
  return call_address_by_id(link, thunk.subject) + thunk.offset;
}

static void write_long_branch(const Link *link, Thunk thunk, u32 *code) {
  u64 target = target_of(link, thunk);
  SectionId pad_section = section_needing_landing_pad(link, thunk);
  Thunk pad = {.kind = THUNK_LANDING_PAD, .subject = thunk.subject, .offset = thunk.offset};
  if (pad_section && find_thunk(link->layout, pad_section, target, BRANCH_REACH - 4, &pad))
    target = thunk_address(link->layout, pad);
  u64 pages = page_of(target) - page_of(thunk_address(link->layout, thunk));
  if (fits_in_bits(pages, RANGE_SIGNED, 33)) {
    *code++ = with_adr_immediate(ADRP_X16, pages >> 12);
    *code++ = ADD_X16 | (target & 0xfff) << 10;
  } else {
    u64 distance = target - thunk_address(link->layout, thunk);
    *code++ = ADR_X17;
    for (u32 part = 0; part < 4; part++)
      *code++ = (part ? MOVK_X16 : MOVZ_X16) | part << 21 | (distance >> 16 * part & 0xffff) << 5;
    *code++ = ADD_X17_TO_X16;
  }
  *code = BR_X16;
}

// The names are lld's, by which lldb steps through a thunk and Linux leaves it out of kallsyms.
// lldb knows just one name for a thunk that goes beyond 4 GiB, although it is for an absolute one.
void aarch64_name_thunk(ThunkNamer *namer, const Thunk *named) {
  enum { LANDING_PAD_SIZE = 8 };
  const Link *link = namer->link;
  Thunk thunk = *named;
  add_mapping_symbol(namer, "$x", 0);
  if (thunk.kind == THUNK_ERRATUM_PATCH) {
    name_erratum_patch(namer, thunk);
    return;
  }
  const char *form = "BTI";
  u32 size = LANDING_PAD_SIZE;
  if (thunk.kind == THUNK_LONG_BRANCH) {
    u32 code[MOVW_THUNK_SIZE / 4];
    write_long_branch(link, thunk, code);
    form = code[0] == ADR_X17 ? "AbsLong" : "ADRP";
    size = code[0] == ADR_X17 ? MOVW_THUNK_SIZE : ADRP_THUNK_SIZE;
  }
  add_thunk_symbol(namer, format("__AArch64%sThunk_%s", form, name_thunk_target(namer, thunk)), 0,
                   size);
}

bool aarch64_add_thunks(RelaxPass *relax) {
  const Relaxation *relaxation = &relax->layout->relaxation;
  ThunkScan scan = {.relax = relax,
                    .may_need_thunks = is_code_spread_out(relax->layout) ||
                                       relax->link->liveness->branches_out_of_code,
                    .needs_movw_thunks =
                        relaxation->thunk_sizes.of_kind[THUNK_LONG_BRANCH] == MOVW_THUNK_SIZE};
  if (!scan.may_need_thunks && !relax->link->options->fix_cortex_a53_843419 &&
      !relax->link->options->fix_cortex_a53_835769)
    return false;
  if (!relaxation->thunks)
    place_thunk_sections(relax, THUNK_SECTION_SPACING);
  parallel_ranges(relaxation->code.count, 32, scan_code, &scan);
  u8 size = scan.needs_movw_thunks ? MOVW_THUNK_SIZE : ADRP_THUNK_SIZE;
  return size_thunk_sections(relax, &(ThunkSizes){.of_kind = {size, size, size}});
}

static void write_thunk(const Image *image, Thunk thunk, u8 *out) {
  const Link *link = image->link;
  u32 code[MOVW_THUNK_SIZE / 4] = {0};
  if (thunk.kind == THUNK_LONG_BRANCH) {
    write_long_branch(link, thunk, code);
  } else if (thunk.kind == THUNK_ERRATUM_PATCH) {
    write_erratum_patch(image, thunk, code);
  } else {
    code[0] = BTI_C;
    code[1] = encode_b(target_of(link, thunk) - (thunk_address(link->layout, thunk) + 4));
  }
  memcpy(out, code, link->layout->relaxation.thunk_sizes.of_kind[thunk.kind]);
}

void aarch64_write_thunks(const Image *image) { write_each_thunk(image, write_thunk); }
