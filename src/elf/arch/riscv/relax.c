// Deciding which bytes RISC-V's relaxations delete. relax.h here shows each sequence before and
// after, and layout/relax.h explains relaxation in general.
//
// The first pass lists each section's candidates, which are the relocations that may be relaxed.
// Every pass then chooses a relocation type for each candidate at the current addresses, and
// derives the deletions from the types: R_RISCV_CALL_PLT covers 8 bytes, R_RISCV_JAL 4,
// R_RISCV_RVC_JUMP 2, and R_RISCV_NONE stands for a deleted instruction.
//
// A deletion brings most things nearer to each other, but it can leave more alignment padding
// between others, so the choices could go back and forth for ever. To rule that out, only the first
// two passes may shorten a sequence. Later passes only lengthen those that no longer reach.
//
// The end of the file prepares the output of -r for a later link that will relax it.
#include "elf/arch/riscv/relax.h"

#include "base/atomic.h"
#include "base/parallel.h"
#include "elf/layout/thunks.h"
#include "elf/write/image.h"

enum {
  SHORTENING_PASSES = 2,
  REACH_MARGIN = 32,  // A sequence is shortened only with this much to spare, so few are undone.
  WIDEST_ACCESS = 16, // The bytes from a high part's address that its low parts may refer to.
};

typedef struct {
  RelaxPass *relax;
  bool has_changed;
} RelaxRound;

// Choosing a type for one relocation

static u32 size_of_type(u32 type) {
  return type ? look_up_reloc(&riscv64_target.relocs, type).width : 0;
}

static bool reaches(const RelocContext *context, u64 distance, u32 bits, u32 margin) {
  return fits_in_bits(as_signed(context, distance + margin), RANGE_SIGNED, bits) &&
         fits_in_bits(as_signed(context, distance - margin), RANGE_SIGNED, bits);
}

// EF_RISCV_RVC alone is not enough. An object that -r has made may mix in code whose alignment
// padding allows only for 4-byte instructions, and deleting 2 bytes there could leave too little.
static bool may_use_rvc(const RelocContext *context) {
  return as_elf(context->link->resolution->files[context->section->file].file)->header->e_flags &
             EF_RISCV_RVC &&
         !relaxed_section_of(&context->link->layout->relaxation, context->id)->needs_whole_words;
}

// The symbols for which a section has a low part that still needs its high part. Nothing records
// which LUI an absolute low part uses, so no LUI for such a symbol may be deleted. The set has a
// bit for each symbol index modulo 1024, and a collision only costs a relaxation.
typedef struct {
  bool is_computed;
  u64 bits[16];
} UnrelaxedLowParts;

static u64 value_for(const RelocContext *context, const ElfRela *reloc, Symbol symbol) {
  return reloc->r_type >= R_RISCV_TPREL_HI20 && reloc->r_type <= R_RISCV_TPREL_ADD
             ? tpoff_for(context, reloc, symbol)
             : address_for(context, reloc, symbol) + reloc->r_addend;
}

static bool is_low_part(u32 type) {
  return type == R_RISCV_LO12_I || type == R_RISCV_LO12_S || type == R_RISCV_TPREL_LO12_I ||
         type == R_RISCV_TPREL_LO12_S;
}

// A high part is deleted only if its value is within 2 KiB of a base register, and a low part that
// shares it is within 4 KiB of that value. So low parts beyond 8 KiB (14 bits) do not matter.
static void find_unrelaxed_low_parts(const RelocContext *context, UnrelaxedLowParts *unrelaxed) {
  unrelaxed->is_computed = true;
  for (const ElfRela *low = context->relocs; low < context->relocs + context->reloc_count; low++) {
    Symbol symbol =
        is_low_part(low->r_type) ? symbol_for(context, low) : (Symbol){.kind = SYMBOL_DISCARDED};
    if (symbol.kind == SYMBOL_DISCARDED)
      continue;
    u64 value = value_for(context, low, symbol),
        from_gp = value - context->addresses->global_pointer;
    if (!base_for_low_part(context, low, value).exists &&
        (reaches(context, value, 14, 0) || reaches(context, from_gp, 14, 0)))
      unrelaxed->bits[low->r_sym / 64 % 16] |= (u64)1 << low->r_sym % 64;
  }
}

static bool has_unrelaxed_low_part(const RelocContext *context, const ElfRela *high,
                                   UnrelaxedLowParts *unrelaxed) {
  if (!unrelaxed->is_computed)
    find_unrelaxed_low_parts(context, unrelaxed);
  return unrelaxed->bits[high->r_sym / 64 % 16] >> high->r_sym % 64 & 1;
}

// One high part may serve low parts for other bytes of the same variable, even from another
// section. So a base register must reach all of those bytes.
static bool has_base_for_all_uses(const RelocContext *context, const ElfRela *reloc, u64 address) {
  if (!base_for_address(context, address).exists ||
      !base_for_address(context, address + WIDEST_ACCESS - 1).exists)
    return false;
  u64 start = address - reloc->r_addend,
      size = reloc->r_type == R_RISCV_HI20 ? size_of_symbol(context, reloc) : 0;
  return !size || (base_for_address(context, start).exists &&
                   base_for_address(context, start + size - 1).exists);
}

// Whether a high part, or the ADD of R_RISCV_TPREL_ADD, can be deleted.
static bool can_delete(const RelocContext *context, const ElfRela *reloc, Symbol symbol,
                       UnrelaxedLowParts *unrelaxed) {
  u64 value = value_for(context, reloc, symbol);
  // Boot code that is linked for address 0 uses AUIPC to learn where it really runs. So a
  // PC-relative address near 0 stays PC-relative, unless its symbol is absolute.
  if (reloc->r_type == R_RISCV_PCREL_HI20)
    return has_base_for_all_uses(context, reloc, value) &&
           (is_absolute_value(symbol) ||
            !(fits_imm12(context, value) || fits_imm12(context, value + WIDEST_ACCESS - 1)));
  bool is_near = reloc->r_type == R_RISCV_HI20
                     ? has_base_for_all_uses(context, reloc, value)
                     : fits_imm12(context, value) && fits_imm12(context, value + WIDEST_ACCESS - 1);
  return is_near && !has_unrelaxed_low_part(context, reloc, unrelaxed);
}

// C.LUI has a 6-bit immediate, and its encoding means something else for x0 and sp.
static bool fits_c_lui(const RelocContext *context, const ElfRela *reloc, u64 address, u32 margin) {
  u32 rd = rd_of(load32(context->section->data + reloc->r_offset));
  return rd != ZERO && rd != SP && reaches(context, address + 0x800, 18, margin) &&
         may_use_rvc(context);
}

static u32 choose_call_type(const RelocContext *context, const ElfRela *reloc, Symbol symbol,
                            u32 min_size, u32 margin) {
  u64 place = context->address +
              relaxed_offset(&context->link->layout->relaxation, context->id, reloc->r_offset);
  u64 distance = call_address_for(context, reloc, symbol) + reloc->r_addend - place;
  u32 rd = rd_of(load32(context->section->data + reloc->r_offset + 4));
  if (distance % 2 || !reaches(context, distance, 21, margin) ||
      (is_absolute_value(symbol) && !is_called_through_plt(symbol)))
    return reloc->r_type;
  bool has_rvc_form = rd == ZERO || (rd == RA && !is_elf64(context->link->target->class));
  return has_rvc_form && min_size <= 2 && reaches(context, distance, 12, margin) &&
                 may_use_rvc(context)
             ? R_RISCV_RVC_JUMP
             : R_RISCV_JAL;
}

// The shortest type that works. After the shortening passes, it is no shorter than `current`.
static u32 choose_type(const RelocContext *context, const ElfRela *reloc, u32 current,
                       UnrelaxedLowParts *unrelaxed) {
  bool may_shorten = context->link->layout->relaxation.pass < SHORTENING_PASSES;
  u32 min_size = may_shorten ? 0 : size_of_type(current), margin = may_shorten ? REACH_MARGIN : 0;
  if (reloc->r_type == R_RISCV_ALIGN || min_size == size_of_type(reloc->r_type))
    return reloc->r_type;
  Symbol symbol = symbol_for(context, reloc);
  if (symbol.kind == SYMBOL_DISCARDED)
    return reloc->r_type;
  if (reloc->r_type == R_RISCV_CALL || reloc->r_type == R_RISCV_CALL_PLT)
    return choose_call_type(context, reloc, symbol, min_size, margin);
  if (!min_size && can_delete(context, reloc, symbol, unrelaxed))
    return R_RISCV_NONE;
  return reloc->r_type == R_RISCV_HI20 &&
                 fits_c_lui(context, reloc, value_for(context, reloc, symbol), margin)
             ? R_RISCV_RVC_LUI
             : reloc->r_type;
}

// Finding the candidates

static bool is_candidate(const RelocContext *context, const ElfRela *reloc) {
  switch (reloc->r_type) {
  case R_RISCV_PCREL_HI20:
    return !context->mode.is_pic && may_be_relaxed(context, reloc);
  case R_RISCV_CALL:
  case R_RISCV_CALL_PLT:
  case R_RISCV_HI20:
  case R_RISCV_TPREL_HI20:
  case R_RISCV_TPREL_ADD:
    return may_be_relaxed(context, reloc);
  default:
    return reloc->r_type == R_RISCV_ALIGN;
  }
}

// Whether no other relocation touches the bytes that relaxing this one could delete.
static bool overlaps_nothing(const RelocContext *context, const ElfRela *reloc, u64 earlier_end) {
  u64 size = reloc->r_type == R_RISCV_ALIGN ? (u64)reloc->r_addend : size_of_type(reloc->r_type);
  const ElfRela *next = reloc + 1, *end = context->relocs + context->reloc_count;
  next += next < end && next->r_type == R_RISCV_RELAX;
  return earlier_end <= reloc->r_offset &&
         fits(reloc->r_offset, size, next < end ? next->r_offset : context->end);
}

// Returns NULL if the section has none, and so keeps its size.
static RelaxedSection *find_candidates(const RelocContext *context) {
  RelaxedSection relaxed = {.types = allocate(context->reloc_count)};
  u64 end = 0;
  for (u32 i = 0; i < context->reloc_count; i++) {
    const ElfRela *reloc = &context->relocs[i];
    relaxed.types[i] = reloc->r_type;
    relaxed.needs_whole_words |=
        reloc->r_type == R_RISCV_ALIGN && reloc->r_addend && reloc->r_addend % 4 == 0;
    if (is_candidate(context, reloc) && overlaps_nothing(context, reloc, end) &&
        context->end <= UINT32_MAX)
      PUSH(&relaxed.candidates, i);
    else if (reloc->r_type == R_RISCV_ALIGN && reloc->r_addend)
      report_error(context->id,
                   "%s: padding for alignment overlaps another relocation or the section's end",
                   describe_place(context->link->sections, context->id, reloc->r_offset));
    end = max(end, reloc->r_offset + size_of_type(reloc->r_type));
  }
  if (!relaxed.candidates.count)
    return NULL;
  relaxed.size = context->end;
  relaxed.blocks = NEW_ARRAY(DeletionBlock, deletion_block_count(&relaxed));
  relaxed.deletions.items = NEW_ARRAY(Deletion, relaxed.candidates.count);
  relaxed.deletions.capacity = relaxed.candidates.count;
  return NEW_COPY(relaxed);
}

// One pass over all code

static SectionId code_section(const RelaxRound *round, u32 number) {
  const Layout *layout = round->relax->layout;
  return layout->inputs.ids[layout->relaxation.code.items[number]];
}

static void prepare_sections(void *argument, u32 begin, u32 end) {
  const RelaxRound *round = argument;
  for (u32 i = begin; i < end; i++) {
    RelocContext context = dry_run_context(round->relax->link, code_section(round, i));
    round->relax->layout->relaxation.sections[context.id] = find_candidates(&context);
  }
}

static void choose_types(void *argument, u32 begin, u32 end) {
  const RelaxRound *round = argument;
  const Relaxation *relaxation = &round->relax->layout->relaxation;
  for (u32 i = begin; i < end; i++) {
    RelocContext context = dry_run_context(round->relax->link, code_section(round, i));
    RelaxedSection *relaxed = relaxation->sections[context.id];
    UnrelaxedLowParts unrelaxed = {0};
    for (u32 n = 0; relaxed && n < relaxed->candidates.count; n++) {
      u32 index = relaxed->candidates.items[n];
      relaxed->types[index] =
          choose_type(&context, &context.relocs[index], relaxed->types[index], &unrelaxed);
    }
  }
}

// `removed` bytes are deleted earlier in the section. The section is at least as aligned as
// anything in it, so the answer still holds after the section has moved.
static u32 padding_needed(const RelocContext *context, const ElfRela *reloc, u32 removed) {
  u64 needed = -(context->address + reloc->r_offset - removed) & (alignment_of(reloc) - 1);
  return min(needed, reloc->r_addend);
}

static void compute_deletions(void *argument, u32 begin, u32 end) {
  RelaxRound *round = argument;
  Layout *layout = round->relax->layout;
  for (u32 i = begin; i < end; i++) {
    RelocContext context = dry_run_context(round->relax->link, code_section(round, i));
    RelaxedSection *relaxed = layout->relaxation.sections[context.id];
    if (!relaxed)
      continue;
    u32 total = 0, count = 0;
    bool has_changed = false;
    EACH(index, relaxed->candidates) {
      const ElfRela *reloc = &context.relocs[*index];
      bool aligns = reloc->r_type == R_RISCV_ALIGN;
      u32 kept =
          aligns ? padding_needed(&context, reloc, total) : size_of_type(relaxed->types[*index]);
      u32 deleted = (aligns ? (u32)reloc->r_addend : size_of_type(reloc->r_type)) - kept;
      if (!deleted)
        continue;
      Deletion new = {reloc->r_offset + kept, total += deleted},
               *old = &relaxed->deletions.items[count++];
      has_changed |= old->offset != new.offset || old->total != new.total;
      *old = new;
    }
    if (has_changed || count != relaxed->deletions.count) {
      STORE_RELAXED(&round->has_changed, true);
      relaxed->deletions.count = count;
      mark_deletions(relaxed);
    }
    layout->inputs.sizes[layout->relaxation.code.items[i]] = context.section->size - total;
  }
}

static bool relax_code(RelaxPass *relax) {
  enum { GRAIN = 8 };
  Relaxation *relaxation = &relax->layout->relaxation;
  const Link *link = relax->link;
  RelaxRound round = {.relax = relax};
  if (!relaxation->sections) {
    relaxation->sections = NEW_ARRAY(RelaxedSection *, link->sections->limit);
    parallel_ranges(relaxation->code.count, GRAIN, prepare_sections, &round);
    // A section that ICF has folded shares the deletions of the copy that is written.
    for (SectionId id = 0; link->folding->leaders && id < link->sections->limit; id++)
      relaxation->sections[id] = relaxation->sections[written_section(link->folding, id)];
  }
  parallel_ranges(relaxation->code.count, GRAIN, choose_types, &round);
  parallel_ranges(relaxation->code.count, GRAIN, compute_deletions, &round);
  return round.has_changed;
}

// Alignment in relocatable output
//
// -r joins sections that a final link would have aligned one by one. The final link will delete
// bytes from the earlier ones, and so would shift the later ones off their alignment. So weld does
// what an assembler does. Before each later section it puts the most padding that could be needed,
// with an R_RISCV_ALIGN that tells the final link to delete the excess.

static bool is_relaxable(const InputSection *section) {
  for (u32 i = 0; i < section->reloc_count; i++)
    if (section->relocs[i].r_type == R_RISCV_RELAX || section->relocs[i].r_type == R_RISCV_ALIGN)
      return true;
  return false;
}

static bool starts_with_padding(const InputSection *section, i64 size) {
  for (u32 i = 0; i < section->reloc_count && !section->relocs[i].r_offset; i++)
    if (section->relocs[i].r_type == R_RISCV_ALIGN && section->relocs[i].r_addend >= size)
      return true;
  return false;
}

// The padding replaces the input section's own alignment, and is appended to the section before it.
static void pad_before(RelaxPass *relax, u32 input) {
  const InputSections *sections = relax->link->sections;
  OrderedInputs *inputs = &relax->layout->inputs;
  u8 least_log2 = sections->abi.flags & EF_RISCV_RVC ? 1 : 2; // The smallest instruction's size.
  i64 size = ((i64)1 << inputs->align_log2s[input]) - (1 << least_log2);
  u32 before = input - 1;
  if (size <= 0 || sections->kinds[inputs->ids[before]] != SECTION_PLAIN ||
      starts_with_padding(&sections->all[inputs->ids[input]], size))
    return;
  u64 offset = align_up(inputs->sizes[before], 1 << least_log2);
  relax->layout->relaxation.added_relocs[inputs->ids[before]] =
      (ElfRela){.r_offset = offset, .r_type = R_RISCV_ALIGN, .r_addend = size};
  inputs->sizes[before] = offset + size;
  inputs->align_log2s[before] = max(inputs->align_log2s[before], least_log2);
  inputs->align_log2s[input] = least_log2;
}

static bool add_align_padding(RelaxPass *relax) {
  Layout *layout = relax->layout;
  const InputSections *sections = relax->link->sections;
  if (layout->relaxation.added_relocs)
    return false;
  layout->relaxation.added_relocs = NEW_ARRAY(ElfRela, sections->limit);
  EACH_OUTPUT(output, layout) {
    bool may_shift = false;
    for (u32 i = output->first_input; output->flags & SHF_EXECINSTR && i < output->end_input; i++)
      if (may_shift)
        pad_before(relax, i);
      else
        may_shift = is_relaxable(&sections->all[layout->inputs.ids[i]]);
  }
  return true;
}

void riscv_write_padding(const Image *image) {
  const Layout *layout = image->link->layout;
  const ElfRela *added = layout->relaxation.added_relocs;
  for (SectionId id = 0; added && id < image->link->sections->limit; id++)
    if (added[id].r_type && has_file_bytes(output_holding(layout, id)))
      fill_with_nops(image->data + file_offset_of(layout, id) + added[id].r_offset,
                     added[id].r_addend);
}

bool riscv_relax(RelaxPass *relax) {
  return is_relocatable(relax->link->options) ? add_align_padding(relax) : relax_code(relax);
}
