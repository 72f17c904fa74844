// The link map, in GNU ld's map format; map.h has a sample. The map's parts come in the order in
// which they are printed, followed by the cross reference table and the memory usage table.
//
// Nearly all of a large map is lists of files, sections and symbols. One thread writes the rest,
// and leaves a *gap* for each stretch of those lists. Threads then fill the gaps in parallel.
#include "elf/report/map.h"

#include "base/demangle.h"
#include "base/file.h"
#include "base/output_file.h"
#include "base/parallel.h"
#include "elf/input/inputs.h"
#include "elf/layout/thunks.h"
#include "symbols/why_extract.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct MapWriter MapWriter;

// Writes the entries of a list from `begin` to `end`.
typedef void ListWriter(MapWriter *writer, u32 begin, u32 end);

typedef struct {
  ListWriter *write;
  u32 begin, end;
  u32 chunk; // Its position in MapWriter.chunks.
} Gap;

struct MapWriter {
  Buffer text;     // What has been written since the last gap.
  ByteList chunks; // All before that.
  VEC(Gap) gaps;
  Buffer *spare_texts; // Indexed by thread number, for filling the gaps.

  const Link *link;
  int digits;              // The number of hexadecimal digits in an address.
  const char **file_names; // Indexed by FileId.
  const FileId *users;     // Indexed by name: the first file that refers to it.
  KeyedList symbols;       // The global symbols, keyed by the sections that define them.
  struct CrossReference *references;
};

static void end_chunk(MapWriter *writer) {
  PUSH(&writer->chunks, bytes_in(writer->text));
  writer->text = (Buffer){0};
}

static void put_list(MapWriter *writer, ListWriter *write, u32 begin, u32 end) {
  enum { GAP_ENTRIES = GRAIN_OF(512) };
  for (; begin < end; begin += GAP_ENTRIES) {
    end_chunk(writer);
    PUSH(&writer->gaps, (Gap){write, begin, min(begin + GAP_ENTRIES, end), writer->chunks.count});
    end_chunk(writer);
  }
}

static void fill_gap(void *context, u32 number) {
  const MapWriter *whole = context;
  const Gap *gap = &whole->gaps.items[number];
  MapWriter writer = *whole;
  writer.text = whole->spare_texts[thread_number()];
  gap->write(&writer, gap->begin, gap->end);
  whole->chunks.items[gap->chunk] =
      (Bytes){ENLARGE(writer.text.items, writer.text.count, writer.text.count), writer.text.count};
  writer.text.count = 0;
  whole->spare_texts[thread_number()] = writer.text;
}

// The long lists are written with these, since printf would take most of their time.

static void put_text(MapWriter *writer, const char *text) {
  append(&writer->text, text, strlen(text));
}

static void put_spaces(MapWriter *writer, u32 count) {
  memset(reserve(&writer->text, count), ' ', count);
  writer->text.count += count;
}

static u32 count_hex_digits(u64 value) { return 16 - __builtin_clzll(value | 1) / 4; }

static void put_hex(MapWriter *writer, u64 value, u32 fewest_digits) {
  u32 digits = max(count_hex_digits(value), fewest_digits);
  u8 *out = mempcpy(reserve(&writer->text, 2 + digits), "0x", 2);
  writer->text.count += 2 + digits;
  for (; digits--; value /= 16)
    out[digits] = "0123456789abcdef"[value % 16];
}

static void put_name(MapWriter *writer, Text name) {
  if (writer->link->options->common.diagnostics.no_demangle)
    append(&writer->text, name.data, name.size);
  else
    append_demangled(&writer->text, name, true);
}

// Text that is too long for its column gets a line to itself.
static void put_column(MapWriter *writer, const char *text, u32 width, u32 indent) {
  u32 size = indent + strlen(text);
  put_spaces(writer, indent);
  append(&writer->text, text, size - indent);
  if (size >= width - 1)
    put_text(writer, "\n");
  put_spaces(writer, size < width - 1 ? width - size : width);
}

// An output section has no indent, and what it contains has one space.
static void put_extent(MapWriter *writer, u32 indent, const char *name, u64 address, u64 size) {
  put_column(writer, name, 16, indent);
  put_hex(writer, address, writer->digits);
  put_spaces(writer, 9 - min(count_hex_digits(size), 8));
  put_hex(writer, size, 1);
}

static void put_file_name(MapWriter *writer, FileId id) {
  put_spaces(writer, 1);
  put_text(writer, writer->file_names[id]);
  put_text(writer, "\n");
}

static void put_input(MapWriter *writer, SectionId id, u64 address, u64 size) {
  const InputSection *section = &writer->link->sections->all[id];
  put_extent(writer, 1, section->name, address, size);
  put_file_name(writer, section->file);
}

// The parts before the memory map

// Lists the extracted archive members, or the --as-needed libraries that were kept, each with the
// reference that brought it into the link.
static void put_included_files(MapWriter *writer, const char *heading, bool of_libraries) {
  const Resolution *resolution = writer->link->resolution;
  EACH_FILE(linked, resolution) {
    const InputFile *file = linked->file;
    if (of_libraries ? !linked->library_name || !linked->wanted_for
                     : !file->origin.member || linked->is_compiled)
      continue;
    if (heading)
      append_format(&writer->text, "%s included to satisfy reference by file (symbol)\n\n",
                    heading);
    heading = NULL;
    FileId user = writer->users[linked->wanted_for];
    put_column(writer, of_libraries ? linked->library_name : file_name(file), 30, 0);
    append_format(
        &writer->text, "%s%s(%s)\n", user ? writer->file_names[user] : "", user ? " " : "",
        linked->wanted_for ? demangle(interned_text(resolution->interner, linked->wanted_for))
                           : "--whole-archive");
  }
  append_format(&writer->text, "%s", heading ? "" : "\n");
}

static void put_discarded(MapWriter *writer, SectionId begin, SectionId end) {
  const InputSections *sections = writer->link->sections;
  for (SectionId id = begin; id < end; id++)
    if (!writer->link->liveness->live[id] && sections->all[id].name)
      put_input(writer, id, 0, sections->all[id].size);
}

static const char *spell_attributes(u8 attributes) {
  static const struct {
    char letter;
    u8 bit;
  } letters[] = {{'a', REGION_ALLOCATABLE},
                 {'x', REGION_EXECUTABLE},
                 {'r', REGION_READ_ONLY},
                 {'w', REGION_READ_WRITE},
                 {'l', REGION_INITIALIZED}};
  const char *text = "";
  for (u32 i = 0; i < COUNT_OF(letters); i++)
    text = attributes & letters[i].bit ? format("%s%c", text, letters[i].letter) : text;
  return text;
}

static void put_regions(MapWriter *writer) {
  const Layout *layout = writer->link->layout;
  const Script *script = &writer->link->inputs->script;
  append_format(&writer->text, "\nMemory Configuration\n\n%-16s %-18s %-18s %s\n", "Name", "Origin",
                "Length", "Attributes");
  for (u32 i = 0; i < script->regions.count; i++) {
    const MemoryRegion *region = &script->regions.items[i];
    append_format(&writer->text, "%-16s %-18s %-18s %s%s%s\n", region->name,
                  format("0x%0*lx", writer->digits, layout->regions[i + 1].origin),
                  format("0x%0*lx", writer->digits, layout->regions[i + 1].length),
                  spell_attributes(region->attributes), region->negated_attributes ? "!" : "",
                  spell_attributes(region->negated_attributes));
  }
  append_format(&writer->text, "%-16s %-18s 0x%lx\n", "*default*",
                format("0x%0*d", writer->digits, 0), UINT64_MAX >> (64 - 4 * writer->digits));
}

// The memory map

static int compare_addresses(const void *left, const void *right, void *globals) {
  SymbolId a = value_of(*(const Keyed *)left), b = value_of(*(const Keyed *)right);
  u64 first = ((const Symbol *)globals)[a].value, second = ((const Symbol *)globals)[b].value;
  return first != second ? (first > second) - (first < second) : (a > b) - (a < b);
}

static void start_symbol(MapWriter *writer, u64 address) {
  put_spaces(writer, 16);
  put_hex(writer, address, writer->digits);
  put_spaces(writer, 16);
}

static void put_symbol(MapWriter *writer, u64 address, const char *text) {
  start_symbol(writer, address);
  append_format(&writer->text, "%s\n", text);
}

static void put_symbols_of(MapWriter *writer, SectionId id) {
  const Link *link = writer->link;
  Keyed *first = writer->symbols.items + find_key(writer->symbols.items, writer->symbols.count, id),
        *end = first;
  while (end < writer->symbols.items + writer->symbols.count && key_of(*end) == id)
    end++;
  // Other threads are searching the list, so a copy is sorted.
  Keyed *sorted = end - first > 1 ? ENLARGE(first, end - first, end - first) : first;
  if (sorted != first)
    qsort_r(sorted, end - first, sizeof *sorted, compare_addresses, link->addresses->globals);
  for (u32 i = 0; i < end - first; i++) {
    start_symbol(
        writer, without_isa_bit(link->target, link->addresses->globals[value_of(sorted[i])]).value);
    put_name(writer, name_of(link->resolution, value_of(sorted[i])));
    put_text(writer, "\n");
  }
}

static void put_fill(MapWriter *writer, u64 from, u64 to) {
  if (to <= from)
    return;
  put_extent(writer, 1, "*fill*", from, to - from);
  put_text(writer, " \n");
}

static void put_thunk_symbols(MapWriter *writer, SectionId id) {
  ThunkSymbolList symbols = writer->link->layout->relaxation.thunk_symbols.all;
  u32 at = 0;
  while (at < symbols.count && symbols.items[at].section != id)
    at++;
  for (; at < symbols.count && symbols.items[at].section == id; at++)
    if (symbols.items[at].size)
      put_symbol(writer, symbols.items[at].address & ~(u64)writer->link->target->isa_bit,
                 symbols.items[at].name);
}

// GNU ld shows thunks as a section that is named after the one before it.
static void put_thunks(MapWriter *writer, const ThunkSection *section) {
  const Link *link = writer->link;
  SectionId id = section->follows.id;
  u64 start = thunk_address(link->layout, section->thunks.items[0]);
  put_fill(writer, link->layout->section_addresses[id] + section->follows.size, start);
  put_extent(writer, 1, format("%s.stub", link->sections->all[id].name), start, section->size);
  put_file_name(writer, INTERNAL_FILE);
  put_thunk_symbols(writer, id);
}

static bool is_listed(const Link *link, u32 input) {
  return link->layout->inputs.sizes[input] ||
         link->layout->inputs.ids[input] < link->sections->first_synthetic;
}

// Returns the address after an input section and any thunks that follow it.
static u64 end_of_input(const Layout *layout, u32 input) {
  SectionId id = layout->inputs.ids[input];
  const ThunkSection *thunks = thunks_after(layout, id);
  return thunks ? thunk_address(layout, thunks->thunks.items[0]) + thunks->size
                : layout->section_addresses[id] + layout->inputs.sizes[input];
}

// Returns where the listed sections before one end, or else where their step starts.
static u64 address_before(const Link *link, u32 input) {
  const Layout *layout = link->layout;
  u32 low = 0, high = layout->plan->steps.count;
  while (high - low > 1) {
    u32 middle = low + (high - low) / 2;
    *(layout->inputs.step_starts[middle] <= input ? &low : &high) = middle;
  }
  while (input > layout->inputs.step_starts[low])
    if (is_listed(link, --input))
      return end_of_input(layout, input);
  return layout->steps[low].address;
}

// Lists some of the input sections that one step of the plan placed, with their symbols.
static void put_input_sections(MapWriter *writer, u32 begin, u32 end) {
  const Layout *layout = writer->link->layout;
  u64 done = address_before(writer->link, begin);
  for (u32 i = begin; i < end; i++) {
    SectionId id = layout->inputs.ids[i];
    if (!is_listed(writer->link, i))
      continue;
    const ThunkSection *thunks = thunks_after(layout, id);
    put_fill(writer, done, layout->section_addresses[id]);
    put_input(writer, id, layout->section_addresses[id],
              thunks ? thunks->follows.size : layout->inputs.sizes[i]);
    put_symbols_of(writer, id);
    if (thunks)
      put_thunks(writer, thunks);
    done = end_of_input(layout, i);
  }
}

static const char *on_one_line(Text source) {
  StringList words = split_string(copy_text(source), " \t\r\n");
  const char *text = "";
  EACH(word, words)
    text = format("%s%s%s", text, *text ? " " : "", *word);
  return text;
}

// `result` is in the layout's array of steps, so `result[1].address` is the location counter after
// the statement.
static void put_statement(MapWriter *writer, const Step *step, const StepResult *result) {
  static const char *const sizes[] = {[1] = "BYTE", [2] = "SHORT", [4] = "LONG", [8] = "QUAD"};
  const Statement *statement = &step->statement;
  if (statement->kind == STATEMENT_DATA) {
    put_extent(writer, 0, "", result->address, statement->data->size);
    append_format(&writer->text, " %s 0x%lx\n",
                  statement->data->bytes ? "ASCIZ" : sizes[statement->data->size], result->value);
  }
  if (statement->kind != STATEMENT_ASSIGNMENT)
    return;
  const Assignment *assignment = statement->assignment;
  const char *text = assignment->source.size ? on_one_line(assignment->source) : assignment->symbol;
  text = assignment->provide ? format("PROVIDE (%s)", text) : text;
  if (assignment->symbol &&
      writer->link->symbols->script_symbols[assignment->number].slot == NO_SLOT)
    append_format(&writer->text, "%16s%-*s%s\n", "", writer->digits + 18, "[!provide]", text);
  else
    put_symbol(writer, assignment->symbol ? result->value : result[1].address, text);
  if (step->output)
    put_fill(writer, result->address, result[1].address);
}

static void put_output(MapWriter *writer, const OutputSection *output) {
  append_format(&writer->text, "\n");
  if (output->is_present)
    put_extent(writer, 0, output->name, output->vma, output->size);
  else
    append_format(&writer->text, "%s", output->name);
  if (output->is_present && output->lma != output->vma)
    append_format(&writer->text, " load address 0x%0*lx", writer->digits, output->lma);
  append_format(&writer->text, "\n");
}

static void put_steps(MapWriter *writer) {
  const Layout *layout = writer->link->layout;
  append_format(&writer->text, "\nLinker script and memory map\n\n");
  EACH(source, writer->link->inputs->list.sources)
    append_format(&writer->text, "LOAD %s\n", source->path);
  for (u32 i = 0; i < layout->plan->steps.count; i++) {
    const Step *step = &layout->plan->steps.items[i];
    if (step->kind == STEP_OPEN)
      put_output(writer, &layout->outputs[step->output]);
    else if (step->kind == STEP_STATEMENT)
      put_statement(writer, step, &layout->steps[i]);
    else if (step->kind == STEP_SECTIONS && step->statement.rule)
      append_format(&writer->text, " %s\n", on_one_line(step->statement.rule->source));
    if (step->kind == STEP_SECTIONS)
      put_list(writer, put_input_sections, layout->inputs.step_starts[i],
               layout->inputs.step_starts[i + 1]);
  }
}

static void put_remaps(MapWriter *writer) {
  const Remaps *remaps = &writer->link->inputs->remaps;
  if (remaps->rules.count)
    append_format(&writer->text, "\nInput File Remapping\n\n");
  EACH(rule, remaps->rules)
    append_format(&writer->text, "  Pattern: %s\tMaps To: %s\n", rule->pattern,
                  rule->replacement ? rule->replacement : "<discard>");
}

static KeyedList sort_symbols_by_section(const Link *link) {
  const Symbols *symbols = link->symbols;
  KeyedList list = {NEW_ARRAY(Keyed, symbols->global_limit), 0, symbols->global_limit};
  for (SymbolId id = 1; id < symbols->global_limit; id++)
    if (symbols->globals[id].kind == SYMBOL_IN_SECTION)
      list.items[list.count++] = keyed(symbols->globals[id].section, id);
  list.items = sort_by_key(list.items, list.count, link->sections->limit);
  return list;
}

static void put_map(MapWriter *writer) {
  writer->symbols = sort_symbols_by_section(writer->link);
  writer->users = find_first_users(writer->link->resolution);
  put_included_files(writer, "Archive member", false);
  put_included_files(writer, "As-needed library", true);
  put_text(writer, "Discarded input sections\n\n");
  put_list(writer, put_discarded, 1, writer->link->sections->first_synthetic);
  put_remaps(writer);
  put_regions(writer);
  put_steps(writer);
}

// The cross reference table

typedef struct CrossReference {
  const char *name;
  SymbolId symbol;
  FileId first;  // The file that defines the symbol or, if none does, one that refers to it.
  IdList others; // The other files that mention the symbol.
} CrossReference;

static int compare_names(const void *left, const void *right) {
  return strcmp(((const CrossReference *)left)->name, ((const CrossReference *)right)->name);
}

static void put_references(MapWriter *writer, u32 begin, u32 end) {
  for (const CrossReference *symbol = writer->references + begin; symbol < writer->references + end;
       symbol++) {
    put_text(writer, symbol->name);
    put_spaces(writer, 49 - min(strlen(symbol->name), 49));
    put_file_name(writer, symbol->first);
    EACH(other, symbol->others) {
      put_spaces(writer, 49);
      put_file_name(writer, *other);
    }
  }
}

static void name_references(void *context, u32 begin, u32 end) {
  const MapWriter *writer = context;
  for (CrossReference *symbol = writer->references + begin; symbol < writer->references + end;
       symbol++)
    symbol->name = demangle(name_of(writer->link->resolution, symbol->symbol));
}

static void put_cross_references(MapWriter *writer) {
  const Resolution *resolution = writer->link->resolution;
  CrossReference *all = NEW_ARRAY(CrossReference, resolution->symbol_limit);
  for (FileId id = 1; id < resolution->file_count; id++)
    for (u32 i = 0; i < resolution->files[id].file->global_count; i++)
      if (resolution->resolved[resolution->files[id].symbols[i]].file != id)
        PUSH(&all[resolution->files[id].symbols[i]].others, id);
  u32 count = 0;
  for (SymbolId id = 1; id < resolution->symbol_limit; id++)
    if (resolution->resolved[id].flags & SEEN_IN_OBJECT)
      all[count++] = (CrossReference){NULL, id, resolution->resolved[id].file, all[id].others};
  writer->references = all;
  parallel_ranges(count, FINE_GRAIN / 8, name_references, writer);
  qsort(all, count, sizeof *all, compare_names);

  append_format(&writer->text, "\nCross Reference Table\n\n%-50sFile\n", "Symbol");
  put_list(writer, put_references, 0, count);
}

// Writing the map

// As in GNU ld, a % stands for the output's path, and ".map" is added if nothing follows the %. If
// the path is a folder, the map goes in it and is named after the output.
const char *map_path(const ElfOptions *options) {
  const char *path = options->map, *mark = path ? strchr(path, '%') : NULL;
  struct stat status;
  if (!path || !*path || equal(path, "-"))
    return NULL;
  if (mark)
    return format("%.*s%s%s", (int)(mark - path), path, options->common.output,
                  mark[1] ? mark + 1 : ".map");
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode)
             ? format("%s/%s.map", path, base_name(options->common.output))
             : path;
}

void write_map(const Link *link) {
  const ElfOptions *options = link->options;
  const Target *target = link->target;
  const Resolution *resolution = link->resolution;
  MapWriter writer = {.spare_texts = NEW_ARRAY(Buffer, thread_count()),
                      .link = link,
                      .digits = 2 * target->class->word,
                      .file_names = NEW_ARRAY(const char *, resolution->file_count)};
  // "linker stubs" is GNU ld's name for the file that holds the linker's own sections.
  for (FileId id = 0; id < resolution->file_count; id++)
    writer.file_names[id] = id ? file_name(resolution->files[id].file) : "linker stubs";
  if (options->map) {
    put_map(&writer);
    append_format(&writer.text, "OUTPUT(%s %s)\n", options->common.output,
                  options->oformat_binary ? "binary" : target->format);
  }
  if (options->cref)
    put_cross_references(&writer);
  end_chunk(&writer);
  parallel_for(writer.gaps.count, fill_gap, &writer);
  if (map_path(options)) {
    OutputFile file = write_chunks(map_path(options), writer.chunks, AS_REPORT);
    publish_output(&file);
    return;
  }
  EACH(chunk, writer.chunks)
    if (chunk->size)
      fwrite(chunk->data, 1, chunk->size, stdout);
}

// The memory usage table

// Prints a size in the largest unit that divides it exactly.
static void print_size(u64 size) {
  static const char *const units[] = {"GB", "MB", "KB"};
  for (u32 i = 0, shift = 30; i < COUNT_OF(units); i++, shift -= 10)
    if (size % ((u64)1 << shift) == 0) {
      printf("%10lu %s", size >> shift, units[i]);
      return;
    }
  printf(" %10lu B", size);
}

void print_memory_usage(const Layout *layout, const Script *script) {
  printf("Memory region         Used Size  Region Size  %%age Used\n");
  for (u32 i = 0; i < script->regions.count; i++) {
    const Region *region = &layout->regions[i + 1];
    u64 used = region->next - region->origin;
    printf("%16s: ", script->regions.items[i].name);
    print_size(used);
    print_size(region->length);
    if (region->length)
      printf("    %6.2f%%", 100.0 * (double)used / (double)region->length);
    printf("\n");
  }
}
