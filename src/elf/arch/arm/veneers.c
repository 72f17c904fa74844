// Veneers: finding the branches that need one, naming them, and writing them. branches.h says when
// a branch does, veneer_code.c has the instructions, and passes/thunks.h places them.
#include "base/parallel.h"
#include "elf/arch/arm/branches.h"
#include "elf/arch/arm/cortex_a8.h"

// The spacing suits the shortest branch that may have a veneer, which reaches 1 MiB.
enum { THUNK_SECTION_SPACING = 768 << 10 };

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

// Finding the branches

// The search of one section.
typedef struct {
  RelaxPass *relax;
  RelocContext context;
  u32 slack; // How much farther each of its branches could go.
} SectionScan;

static ALWAYS_INLINE void note_distance(SectionScan *scan, Branch branch, u64 to) {
  u64 reach = (u64)1 << (branch.bits - 1), distance = max(to, branch.place) - min(to, branch.place);
  scan->slack = min(scan->slack, reach - min(reach, distance + LARGEST_PC_BIAS));
}

// A branch keeps its veneer for as long as it can reach all of the thunk section that it shares.
static void request(SectionScan *scan, Branch branch, Thunk veneer) {
  request_thunk(scan->relax, veneer);
  AddressRange range = shared_thunk_range(scan->relax->layout, scan->context.id, branch.bits - 1);
  note_distance(scan, branch, range.start);
  note_distance(scan, branch, range.end);
}

static ALWAYS_INLINE void examine_branch(SectionScan *scan, const ElfRela *reloc, RelocType type) {
  const RelocContext *context = &scan->context;
  Symbol symbol = symbol_for(context, reloc);
  if (is_unresolved_weak(symbol) || symbol.kind == SYMBOL_DISCARDED)
    return;
  Branch branch = branch_for(context, reloc, type, symbol);
  if (!needs_veneer(branch))
    note_distance(scan, branch, branch.destination);
  else if (!enters_missing_state(context->link, branch))
    request(scan, branch, veneer_for(context, reloc, branch));
}

static void examine_other_reloc(SectionScan *scan, const ElfRela *reloc, RelocType type) {
  const RelocContext *context = &scan->context;
  if (type.kind == R_TLSDESC_CALL && type.form != FORM_NO_FIELD && context->mode.is_shared)
    request_thunk(scan->relax, tlsdesc_veneer_for(context, branch_at(context, reloc, type)));
  else if (reloc->r_type == R_ARM_V4BX && context->link->options->fix_v4bx == V4BX_TO_VENEER &&
           register_of_bx(context->section, reloc) != REGISTER_PC)
    request_thunk(scan->relax, bx_veneer_for(context, reloc));
}

// Returns the section's slack.
static u32 request_veneers(RelaxPass *relax, SectionId id) {
  const RelocTable types = relax->link->target->relocs;
  SectionScan scan = {relax, dry_run_context(relax->link, id), .slack = UINT32_MAX};
  for (const ElfRela *reloc = scan.context.relocs, *end = reloc + scan.context.reloc_count;
       reloc < end; reloc++) {
    RelocType type = look_up_reloc(&types, reloc->r_type);
    if (type.kind == R_BRANCH && type.form != FORM_NO_FIELD && may_have_veneer(type))
      examine_branch(&scan, reloc, type);
    else if (UNLIKELY(type.kind == R_BRANCH || type.kind == R_TLSDESC_CALL))
      examine_other_reloc(&scan, reloc, type);
  }
  return scan.slack;
}

typedef struct {
  RelaxPass *relax;
  AddressRange code; // From the first byte of code in the output to the last.
  u64 drift;         // How much farther apart than in the first pass any two sections can be.
  bool fixes_cortex_a8;
} VeneerScan;

// Reading a section's relocations is the costly part, and most sections can be spared it. Some
// reach all the code there is. Others had more slack in the first pass than the code has moved
// since.
static bool must_examine(const VeneerScan *scan, u32 position, SectionId id, u64 size) {
  const Link *link = scan->relax->link;
  u32 reaches = link->liveness->branch_reaches[id], shortest = reaches & -reaches;
  u64 start = link->layout->section_addresses[id];
  u64 farthest = max(scan->code.end, start + size) - min(scan->code.start, start);
  if (start >= scan->code.start && start + size <= scan->code.end)
    farthest = max(scan->code.end - start, start + size - scan->code.start);
  return reaches && farthest + LARGEST_PC_BIAS >= shortest &&
         (shortest == 1 || link->layout->relaxation.slacks[position] <= scan->drift);
}

// Whether a section may lie differently in its pages than in the first pass. An output section's
// first page also has other code, which moves by any amount.
static bool has_new_pages(const VeneerScan *scan, u32 position, SectionId id) {
  const Layout *layout = scan->relax->layout;
  u64 address = layout->section_addresses[id];
  return !layout->relaxation.pass || scan->drift >= THUNK_SECTION_SPACING ||
         (address - layout->relaxation.first_addresses[position]) % CORTEX_A8_PAGE ||
         address - output_holding(layout, id)->vma < CORTEX_A8_PAGE;
}

static SectionId code_at(const Layout *layout, u32 position) {
  return layout->inputs.ids[layout->relaxation.code.items[position]];
}

static void prefetch_symbols(const Link *link, const InputSection *section) {
  const SymbolView *view = &link->symbols->views[section->file];
  for (u32 i = 0; i < min(section->reloc_count, PREFETCHED_RELOCS); i++)
    if (section->relocs[i].r_sym >= view->table.first_global)
      prefetch(&link->addresses->globals[id_in(view, section->relocs[i].r_sym)]);
}

// Each step needs the one before it.
static void prefetch_sections(const Link *link, const u32 *positions, u32 count) {
  enum { FAR = 8, MIDDLE = 4, NEAR = 2 };
  const Layout *layout = link->layout;
  const InputSection *ahead[FAR + 1];
  for (u32 i = NEAR; i <= FAR; i *= 2)
    ahead[i] = &link->sections->all[code_at(layout, positions[min(i, count - 1)])];
  prefetch_bytes(ahead[FAR], sizeof(InputSection));
  prefetch_relocs(ahead[MIDDLE]);
  prefetch_symbols(link, ahead[NEAR]);
}

enum { SECTIONS_PER_TASK = 256 };

static void find_far_branches(void *context, u32 begin, u32 end) {
  const VeneerScan *scan = context;
  const Link *link = scan->relax->link;
  const Relaxation *relaxation = &link->layout->relaxation;
  u32 positions[SECTIONS_PER_TASK], count = 0;
  for (u32 i = begin; i < end; i++)
    if (must_examine(scan, i, code_at(link->layout, i),
                     link->layout->inputs.sizes[relaxation->code.items[i]]))
      positions[count++] = i;
  for (u32 i = 0; i < count; i++) {
    prefetch_sections(link, positions + i, count - i);
    u32 slack = request_veneers(scan->relax, code_at(link->layout, positions[i]));
    relaxation->slacks[positions[i]] = relaxation->pass ? 0 : slack;
  }
}

static void scan_code(void *context, u32 begin, u32 end) {
  const VeneerScan *scan = context;
  const Layout *layout = scan->relax->layout;
  const Relaxation *relaxation = &layout->relaxation;
  find_far_branches(context, begin, end);
  for (u32 i = begin; i < end; i++) {
    u32 input = relaxation->code.items[i];
    SectionId id = layout->inputs.ids[input];
    if (scan->fixes_cortex_a8 &&
        crosses_page(layout->section_addresses[id], layout->inputs.sizes[input]) &&
        has_new_pages(scan, i, id))
      request_cortex_a8_patches(scan->relax, id);
  }
}

// Naming and writing

static VeneerOperands operands_of(const Link *link, Thunk veneer, u64 address) {
  bool has_symbol = veneer.kind < ARM_TLSDESC_CALL;
  u64 base = has_symbol ? call_address_by_id(link, veneer.subject) & ~THUMB_BIT : 0;
  return (VeneerOperands){.address = address, .destination = base + veneer.offset};
}

// The names are GNU ld's, by which gdb steps through a veneer and Linux leaves it out of kallsyms.
static const char *name_of_veneer(ThunkNamer *namer, Thunk veneer, bool is_thumb) {
  if (veneer.kind >= ARM_PATCH)
    return format("__cortex_a8_%lx_veneer",
                  namer->link->layout->section_addresses[veneer.subject] + veneer.offset);
  if (veneer.kind == ARM_V4BX)
    return format("__bx_r%lu", veneer.offset);
  if (veneer.kind >= ARM_TLSDESC_CALL)
    return "__tlsdesc_veneer";
  const char *suffix = (veneer.offset & THUMB_BIT) == is_thumb ? "veneer"
                       : is_thumb                              ? "from_thumb"
                                                               : "from_arm";
  veneer.offset &= ~THUMB_BIT;
  return format("__%s_%s", name_thunk_target(namer, veneer), suffix);
}

static void name_veneer(ThunkNamer *namer, Thunk veneer) {
  VeneerCode code = assemble_veneer(veneer.kind, (VeneerOperands){0});
  bool is_thumb = equal(code.parts[0].mapping, "$t");
  add_thunk_symbol(namer, name_of_veneer(namer, veneer, is_thumb), is_thumb, code.size);
  for (u32 i = 0; i < code.part_count; i++)
    add_mapping_symbol(namer, code.parts[i].mapping, code.parts[i].offset);
}

bool arm_add_veneers(RelaxPass *relax) {
  if (!relax->layout->relaxation.thunks)
    place_thunk_sections(relax, THUNK_SECTION_SPACING);
  VeneerScan scan = {.relax = relax,
                     .code = range_of_code(relax->layout),
                     .drift = measure_drift(relax),
                     .fixes_cortex_a8 = fixes_cortex_a8(relax->link)};
  parallel_ranges(relax->layout->relaxation.code.count, SECTIONS_PER_TASK, scan_code, &scan);
  // Veneers that shared a page with later code, or moved it within its page, would themselves
  // bring about the erratum.
  ThunkSizes sizes = {.page_size = scan.fixes_cortex_a8 ? CORTEX_A8_PAGE : 0};
  for (VeneerKind kind = 0; kind < VENEER_KIND_COUNT; kind++)
    sizes.of_kind[kind] = assemble_veneer(kind, (VeneerOperands){0}).size;
  return size_thunk_sections(relax, &sizes, name_veneer);
}
_Static_assert(VENEER_KIND_COUNT <= +MOST_THUNK_KINDS, "ThunkSizes has a size for each kind");

static void write_veneer(const Image *image, Thunk veneer, u8 *out) {
  u64 address = thunk_address(image->link->layout, veneer);
  VeneerCode code = veneer.kind >= ARM_PATCH
                        ? apply_cortex_a8_patch(image, veneer)
                        : assemble_veneer(veneer.kind, operands_of(image->link, veneer, address));
  memcpy(out, code.bytes, code.size);
}

void arm_write_veneers(const Image *image) { write_each_thunk(image, write_veneer); }
