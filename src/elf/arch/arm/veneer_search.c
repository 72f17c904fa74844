// The search for the branches that need a veneer, which runs in each pass of the layout.
//
// Reading every relocation of a large program several times would be slow, so two kinds of section
// are passed over:
//
//   - those whose branches reach all the code there is, and are otherwise plain. The relocation
//     scan has noted that in Liveness.branch_reaches;
//   - after the first pass, those whose *slack* exceeds the *drift*. The slack is how much farther
//     every branch of the section could then have gone, and the drift is the most that any
//     distance can have grown since.
#include "base/parallel.h"
#include "elf/arch/arm/branches.h"
#include "elf/arch/arm/cortex_a8.h"

// The spacing suits the shortest branch that may have a veneer, which reaches 1 MiB.
enum { THUNK_SECTION_SPACING = 768 << 10 };

// Most far branches go to a few functions, such as memcpy, so a task remembers its latest requests.
enum { RECENT_REQUESTS = 128 };

// The search of one section.
typedef struct {
  RelaxPass *relax;
  Thunk *recent; // Indexed by the low bits of the subject.
  RelocContext context;
  bool is_plain; // Only distance can make its branches need a veneer.
  u32 slack;     // How much farther each of its branches could go.
} SectionScan;

static ALWAYS_INLINE u32 slack_of(Branch branch, u64 to) {
  u64 reach = (u64)1 << (branch.bits - 1), distance = max(to, branch.place) - min(to, branch.place);
  return reach - min(reach, distance + LARGEST_PC_BIAS);
}

static ALWAYS_INLINE void note_distance(SectionScan *scan, Branch branch, u64 to) {
  scan->slack = min(scan->slack, slack_of(branch, to));
}

// A shortcut for most branches. Finding a symbol's PLT entry takes two more loads, and is needless
// if the first entry is in reach with the whole PLT to spare.
static ALWAYS_INLINE bool is_plainly_near(SectionScan *scan, Branch branch, Symbol symbol) {
  const Link *link = scan->context.link;
  bool is_in_plt = is_called_through_plt(symbol);
  u64 margin = is_in_plt ? link->synthetic->extents[SYN_PLT].size : 0;
  u32 slack = slack_of(branch, is_in_plt ? link->addresses->plt_calls : symbol.value);
  if (!scan->is_plain || slack <= margin)
    return false;
  scan->slack = min(scan->slack, slack - margin);
  return true;
}

// A branch keeps its veneer for as long as it can reach all of the thunk section that it shares.
static void request(SectionScan *scan, Branch branch, Thunk veneer) {
  Thunk *recent = &scan->recent[veneer.subject % RECENT_REQUESTS];
  if (memcmp(recent, &veneer, sizeof veneer) != 0)
    request_thunk(scan->relax, *recent = veneer);
  AddressRange range = shared_thunk_range(scan->relax->layout, scan->context.id, branch.bits - 1);
  note_distance(scan, branch, range.start);
  note_distance(scan, branch, range.end);
}

static ALWAYS_INLINE void examine_branch(SectionScan *scan, const ElfRela *reloc, RelocType type) {
  const RelocContext *context = &scan->context;
  Symbol symbol = symbol_for(context, reloc);
  if (is_plainly_near(scan, branch_at(context, reloc, type), symbol) || is_absent(symbol) ||
      symbol.kind == SYMBOL_DISCARDED)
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
static u32 request_veneers(RelaxPass *relax, SectionId id, Thunk *recent) {
  const RelocTable types = relax->link->target->relocs;
  SectionScan scan = {relax, recent, dry_run_context(relax->link, id),
                      .is_plain = !(relax->link->liveness->branch_reaches[id] & MAY_NEED_THUNK),
                      .slack = UINT32_MAX};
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

// The section itself is outside that range if it is not marked as code.
static u64 farthest_code(const VeneerScan *scan, u64 start, u64 end) {
  return max(max(scan->code.end, end) - start, end - min(scan->code.start, start));
}

static bool must_examine(const VeneerScan *scan, u32 position, SectionId id, u64 size) {
  const Link *link = scan->relax->link;
  u32 reaches = link->liveness->branch_reaches[id], shortest = reaches & -reaches;
  u64 start = link->layout->section_addresses[id];
  return shortest == MAY_NEED_THUNK ||
         (shortest && farthest_code(scan, start, start + size) + LARGEST_PC_BIAS >= shortest &&
          link->layout->relaxation.slacks[position] <= scan->drift);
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
    else
      prefetch(&view->table.entries[section->relocs[i].r_sym]);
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

enum { SECTIONS_PER_TASK = 1024 };

static void find_far_branches(void *context, u32 begin, u32 end) {
  const VeneerScan *scan = context;
  const Link *link = scan->relax->link;
  const Relaxation *relaxation = &link->layout->relaxation;
  u32 positions[SECTIONS_PER_TASK], count = 0;
  Thunk recent[RECENT_REQUESTS] = {0};
  for (u32 i = begin; i < end; i++)
    if (must_examine(scan, i, code_at(link->layout, i),
                     link->layout->inputs.sizes[relaxation->code.items[i]]))
      positions[count++] = i;
  for (u32 i = 0; i < count; i++) {
    prefetch_sections(link, positions + i, count - i);
    u32 slack = request_veneers(scan->relax, code_at(link->layout, positions[i]), recent);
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

bool arm_add_veneers(RelaxPass *relax) {
  if (!relax->layout->relaxation.thunks)
    place_thunk_sections(relax, THUNK_SECTION_SPACING);
  VeneerScan scan = {.relax = relax,
                     .code = range_of_code(relax->layout),
                     .drift = measure_drift(relax),
                     .fixes_cortex_a8 = fixes_cortex_a8(relax->link)};
  parallel_ranges(relax->layout->relaxation.code.count, SECTIONS_PER_TASK, scan_code, &scan);
  return make_room_for_veneers(relax);
}
