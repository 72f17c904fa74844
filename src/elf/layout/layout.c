// Runs the script's steps to give out addresses, and then lays out the file to match.
//
// Addresses and segments depend on each other: the program headers sit before the first section,
// and how many there are depends on where the sections fall. So the steps run until nothing moves.
#include "elf/layout/layout.h"

#include "base/diagnostics.h"
#include "elf/layout/default_script.h"
#include "elf/layout/segments.h"

enum { MOST_ROUNDS = 10 };

// The location counter, and what one run of the steps has found out.
typedef struct {
  Layout *layout;
  Scope scope;
  u64 *output_addresses;
  u64 *block_starts;
  Value outside;     // the counter before the open output section
  u64 tls_zeros_end; // where the next section of those would start
  AddressRange relro;
  u64 relro_used, relro_align; // before it was rounded up to a page
} Cursor;

static void describe_outputs(Layout *layout) {
  const Members *members = &layout->members;
  Traits traits = {0};
  for (u32 i = 0; i < layout->plan->steps.count; i++) {
    const Step *step = &layout->plan->steps.items[i];
    Output *output = &layout->outputs[step->output];
    if (step->kind == STEP_OPEN) {
      traits = (Traits){0};
      output->first_member = members->step_starts[i];
    }
    for (u32 block = members->step_blocks[i]; block < members->step_blocks[i + 1]; block++)
      traits = combine_traits(traits, members->blocks.items[block].traits);
    if (step->kind != STEP_CLOSE)
      continue;
    u32 flags =
        traits.any_flags & (SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR | SHF_TLS | SECTION_FLAG_LARGE);
    flags |= traits.entry_size ? traits.all_flags & (SHF_MERGE | SHF_STRINGS) : 0;
    *output = (Output){layout->plan->outputs.items[step->output].name,
                       traits.type,
                       traits.type ? flags : SHF_ALLOC,
                       traits.entry_size,
                       (u64)1 << traits.align_log2,
                       .first_member = output->first_member,
                       .end_member = members->step_starts[i]};
  }
}

// The loader aligns the thread-local block as a whole, so its start must suit all that is in it.
static void align_tls(Layout *layout) {
  Output *first = NULL;
  for (Output *output = layout->outputs; output < layout->outputs + layout->output_limit; output++)
    if (output->flags & SHF_TLS) {
      first = first ? first : output;
      first->align = greater(first->align, output->align);
    }
}

static u64 dot(const Cursor *cursor) { return address_of(cursor->scope.dot, &cursor->scope); }

static void move_dot(Cursor *cursor, u64 address) {
  cursor->scope.dot.offset = address - cursor->output_addresses[cursor->scope.dot.section];
}

static void run_assignment(Cursor *cursor, const Assignment *assignment) {
  Value value = evaluate(assignment->value, &cursor->scope);
  if (assignment->symbol) {
    cursor->layout->assigned[assignment->number] = value;
    return;
  }
  u64 before = dot(cursor);
  move_dot(cursor, address_of(value, &cursor->scope));
  if (landmark_of(assignment->value) == MARKS_DATA_START) {
    cursor->relro.start = dot(cursor);
    cursor->relro_align = 1;
  } else if (landmark_of(assignment->value) == MARKS_RELRO_END) {
    cursor->relro_used = align_up(before - cursor->relro.start, cursor->relro_align);
    cursor->relro.end = dot(cursor);
  }
}

static void open_output(Cursor *cursor, OutputId id) {
  Output *output = &cursor->layout->outputs[id];
  const Expression *given = cursor->layout->plan->outputs.items[id].address;
  u64 address = given ? address_of(evaluate(given, &cursor->scope), &cursor->scope) : dot(cursor);
  if (is_tls_zeros(output))
    address = greater(address, cursor->tls_zeros_end);
  output->address = cursor->output_addresses[id] =
      output->flags & SHF_ALLOC ? align_up(address, output->align) : 0;
  cursor->outside = cursor->scope.dot;
  cursor->scope.dot = (Value){id, 0};
}

static void close_output(Cursor *cursor, OutputId id) {
  Output *output = &cursor->layout->outputs[id];
  output->size = cursor->scope.dot.offset;
  if (dot(cursor) >= ADDRESS_LIMIT)
    fatal("section %s does not fit in the address space", output->name);
  if (output->size)
    cursor->relro_align = greater(cursor->relro_align, output->align);
  if (is_tls_zeros(output))
    cursor->tls_zeros_end = dot(cursor);
  bool is_unused = !output->size && output->type == SHT_NULL;
  if (is_unused || !(output->flags & SHF_ALLOC) || is_tls_zeros(output))
    cursor->scope.dot = cursor->outside;
  if (is_tls_zeros(output))
    move_dot(cursor, output->address); // so that addresses never go down
}

static void run_steps(Cursor *cursor) {
  const Members *members = &cursor->layout->members;
  cursor->scope.dot = (Value){0};
  cursor->tls_zeros_end = 0;
  for (u32 i = 0; i < cursor->layout->plan->steps.count; i++) {
    const Step *step = &cursor->layout->plan->steps.items[i];
    if (step->kind == STEP_ASSIGN)
      run_assignment(cursor, step->assignment);
    else if (step->kind == STEP_OPEN)
      open_output(cursor, step->output);
    else if (step->kind == STEP_CLOSE)
      close_output(cursor, step->output);
    for (u32 block = members->step_blocks[i]; block < members->step_blocks[i + 1]; block++) {
      cursor->block_starts[block] = dot(cursor);
      move_dot(cursor, step_over(members, &members->blocks.items[block], dot(cursor)));
    }
  }
}

static u64 headers_size(u32 segment_count) {
  return sizeof(ElfHeader) + segment_count * sizeof(ElfSegment);
}

static void settle(Cursor *cursor, SegmentSources *sources) {
  Layout *layout = cursor->layout;
  // Protection comes in whole pages, so the data segment is shifted to make its read-only part end
  // at the end of one. A trial run tells how large that part is.
  run_steps(cursor);
  cursor->scope.data_segment_shift = -cursor->relro_used & (cursor->scope.max_page_size - 1);

  for (u32 round = 0; round < MOST_ROUNDS; round++) {
    run_steps(cursor);
    sources->headers_size = cursor->scope.headers_size;
    sources->relro = cursor->scope.relro ? cursor->relro : (AddressRange){0};
    layout->segments = make_segments(layout, sources);
    if (headers_size(layout->segments.count) <= cursor->scope.headers_size)
      return;
    cursor->scope.headers_size = headers_size(layout->segments.count);
  }
  fatal("the layout does not settle after %d rounds", MOST_ROUNDS);
}

static bool is_neighbour(const Output *output, const Output *empty) {
  return output->size && output->flags & SHF_ALLOC && !((output->flags ^ empty->flags) & SHF_TLS);
}

// An empty section gets no header, so its symbols go to the section that starts where it is, or
// else to the one before it.
static void number_headers(Layout *layout) {
  Output *outputs = layout->outputs;
  const Output *before[2] = {outputs, outputs}; // without and with SHF_TLS
  layout->header_count = 1;
  for (Output *output = outputs; output < outputs + layout->output_limit; output++) {
    const Output **previous = &before[!!(output->flags & SHF_TLS)];
    output->header = output->size ? layout->header_count++ : greater((*previous)->header, 1);
    if (!is_neighbour(output, output))
      continue;
    for (Output *empty = output - 1; empty > *previous && !empty->size; empty--)
      if (is_neighbour(output, empty) && empty->address == output->address)
        empty->header = output->header;
    *previous = output;
  }
  layout->header_count++;
}

static void lay_out_unloaded(Layout *layout) {
  u64 offset = 0;
  EACH(segment, layout->segments)
    offset = greater(offset, segment->offset + segment->file_size);
  layout->names_size = 1 + sizeof SECTION_NAMES_NAME;
  for (Output *output = layout->outputs; output < layout->outputs + layout->output_limit;
       output++) {
    layout->names_size += output->size ? strlen(output->name) + 1 : 0;
    if (output->size && !(output->flags & SHF_ALLOC)) {
      output->offset = align_up(offset, output->align);
      offset = output->offset + (has_file_bytes(output) ? output->size : 0);
    }
  }
  layout->names_offset = offset;
  layout->headers_offset = align_up(offset + layout->names_size, 8);
  layout->file_size = layout->headers_offset + layout->header_count * sizeof(ElfSection);
}

Layout lay_out(const Sections *sections, const Plan *plan, Members members, const Target *target,
               const Options *options) {
  Layout layout = {.plan = plan,
                   .members = members,
                   .outputs = NEW_ARRAY(Output, plan->outputs.count),
                   .output_limit = plan->outputs.count,
                   .section_addresses = NEW_ARRAY(u64, sections->limit),
                   .assigned = NEW_ARRAY(Value, plan->assignment_count),
                   .image_base = image_base(options, target)};
  describe_outputs(&layout);
  align_tls(&layout);

  u64 common_page_size = options->common_page_size ? options->common_page_size : target->page_size;
  u64 max_page_size = options->max_page_size ? options->max_page_size
                                             : greater(target->page_size, common_page_size);
  Cursor cursor = {.layout = &layout,
                   .output_addresses = NEW_ARRAY(u64, layout.output_limit),
                   .block_starts = NEW_ARRAY(u64, members.blocks.count),
                   .relro_align = 1};
  cursor.scope = (Scope){.section_addresses = cursor.output_addresses,
                         .max_page_size = max_page_size,
                         .common_page_size = lesser(common_page_size, max_page_size),
                         .relro = options->relro};
  settle(&cursor, &(SegmentSources){sections, options, .page_size = max_page_size});
  place_members(&members, cursor.block_starts, layout.section_addresses);
  number_headers(&layout);
  lay_out_unloaded(&layout);
  return layout;
}
