// In random programs, every branch ends up within reach of its target or of a thunk for it, and no
// thunk overlaps code or another thunk.
#include "check.h"

#include "base/parallel.h"
#include "passes/thunks.h"

enum { REACH = 1 << 16, SPACING = 3 * REACH / 4, THUNK_SIZE = 12 };
enum { SECTIONS = 60, BRANCHES = 400, MOST_PASSES = 20 };

typedef struct {
  u32 section;
  u64 offset;
} Location;

typedef struct {
  Location from, to;
} Branch;

typedef struct {
  CodeSection code[SECTIONS]; // A section's id is its index.
  u64 sizes[SECTIONS], addresses[SECTIONS];
  Branch branches[BRANCHES];
  ThunkSections thunk_sections;
  Interner *thunks;
} Program;

static void assign_addresses(Program *program) {
  u64 address = 0;
  for (u32 i = 0; i < SECTIONS; i++) {
    program->addresses[i] = align_up(address, (u64)1 << program->code[i].align_log2);
    address = program->addresses[i] + program->sizes[i];
  }
}

static u64 address_of(const Program *program, Location location) {
  return program->addresses[location.section] + location.offset;
}

static bool reaches(u64 from, u64 to) { return max(from, to) - min(from, to) < REACH; }

// Returns the last byte of code at or before an address.
static Location location_at(const Program *program, u64 address) {
  u32 i = SECTIONS - 1;
  while (program->addresses[i] > address)
    i--;
  return (Location){i, min(address - program->addresses[i], program->code[i].size - 1)};
}

// Half of the branches only just reach at first, so that thunks push them out of range.
static void make_program(Program *program) {
  u32 output = 0;
  for (u32 i = 0; i < SECTIONS; i++) {
    output += !random_below(20);
    program->sizes[i] = 1 + random_below(random_below(8) ? SPACING / 8 : SPACING);
    program->code[i] = (CodeSection){
        .id = i, .output = output, .size = program->sizes[i], .align_log2 = random_below(5)};
  }
  assign_addresses(program);
  u64 end = program->addresses[SECTIONS - 1] + program->sizes[SECTIONS - 1];
  for (u32 i = 0; i < BRANCHES; i++) {
    u64 from = random_below(end);
    u64 to = i % 2 ? random_below(end) : from + REACH - 1 - random_below(1000);
    program->branches[i] = (Branch){location_at(program, from), location_at(program, to)};
  }
}

static Thunk thunk_to(Location target) {
  return (Thunk){.subject = target.section, .offset = target.offset};
}

static void request_if_far(void *context, u32 index) {
  Program *program = context;
  Branch branch = program->branches[index];
  u64 from = address_of(program, branch.from);
  if (reaches(from, address_of(program, branch.to)))
    return;
  Thunk thunk = thunk_to(branch.to);
  thunk.thunk_section = nearest_thunk_section(&program->thunk_sections, branch.from.section, from);
  add_thunk(program->thunks, thunk);
}

// Returns the number of passes that added thunks.
static u32 add_thunks(Program *program) {
  program->thunks = new_interner(0);
  program->thunk_sections = plan_thunk_sections(
      &(ThunkPlanning){program->code, SECTIONS, program->addresses, SECTIONS, .spacing = SPACING});
  for (u32 pass = 0;; pass++) {
    CHECK(pass < MOST_PASSES);
    parallel_for(BRANCHES, request_if_far, program);
    if (!pack_thunks(&program->thunk_sections, program->thunks,
                     &(ThunkSizes){.of_kind = {THUNK_SIZE}}))
      return pass;
    EACH(section, program->thunk_sections.list)
      program->sizes[section->position] = section->full_size;
    assign_addresses(program);
  }
}

// Returns the address of the branch's thunk, or 0 if it needs none.
static u64 check_branch(const Program *program, Branch branch) {
  u64 from = address_of(program, branch.from);
  if (reaches(from, address_of(program, branch.to)))
    return 0;
  Thunk thunk = thunk_to(branch.to);
  CHECK(locate_thunk(&program->thunk_sections, branch.from.section, from, REACH, &thunk));
  u64 address = address_of_thunk(&program->thunk_sections, thunk);
  CHECK(reaches(from, address) && address % 4 == 0);

  u32 before = location_at(program, address).section;
  CHECK(program->code[before].output == program->code[branch.from.section].output);
  CHECK(address >= program->addresses[before] + program->code[before].size);
  CHECK(address + THUNK_SIZE <= program->addresses[before] + program->sizes[before]);
  return address;
}

static void check_program(const Program *program) {
  u64 thunks[BRANCHES];
  for (u32 i = 0; i < BRANCHES; i++) {
    thunks[i] = check_branch(program, program->branches[i]);
    for (u32 j = 0; thunks[i] && j < i; j++) {
      Location a = program->branches[i].to, b = program->branches[j].to;
      bool is_shared = thunks[i] == thunks[j] && a.section == b.section && a.offset == b.offset;
      CHECK(!thunks[j] || is_shared ||
            max(thunks[i], thunks[j]) - min(thunks[i], thunks[j]) >= THUNK_SIZE);
    }
  }
}

int main(void) {
  set_thread_count(3, false);
  u32 most_passes = 0;
  for (u32 i = 0; i < 50; i++) {
    Program *program = NEW(Program);
    make_program(program);
    most_passes = max(most_passes, add_thunks(program));
    check_program(program);
  }
  CHECK(most_passes > 2); // The programs must be hard enough to make the layout iterate.
}
