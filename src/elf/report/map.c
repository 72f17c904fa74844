// The link map, in GNU ld's map format; map.h has a sample. The map's parts come in the order in
// which they are printed, followed by the cross reference table and the memory usage table.
#include "elf/report/map.h"

#include "base/file.h"
#include "base/output_file.h"
#include "elf/input/inputs.h"
#include "elf/layout/thunks.h"
#include "symbols/why_extract.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct {
  Buffer text;
  const Link *link;
  int digits;              // The number of hexadecimal digits in an address.
  const char **file_names; // Indexed by FileId.
  IdList *symbols;         // Indexed by SectionId: the global symbols that the section defines.
  u32 thunk_symbols_done;
} MapWriter;

// Text that is too long for its column gets a line to itself.
static void put_column(MapWriter *writer, const char *text, int width) {
  bool fits_column = (int)strlen(text) < width - 1;
  append_format(&writer->text, "%s%s%*s", text, fits_column ? "" : "\n",
                width - (fits_column ? (int)strlen(text) : 0), "");
}

static void put_extent(MapWriter *writer, const char *name, u64 address, u64 size) {
  put_column(writer, name, 16);
  append_format(&writer->text, "0x%0*lx %10s", writer->digits, address, format("0x%lx", size));
}

static void put_input(MapWriter *writer, SectionId id, u64 address, u64 size) {
  const InputSection *section = &writer->link->sections->all[id];
  put_extent(writer, format(" %s", section->name), address, size);
  append_format(&writer->text, " %s\n", writer->file_names[section->file]);
}

// The parts before the memory map

// Lists the extracted archive members, or the --as-needed libraries that were kept, each with the
// reference that brought it into the link.
static void put_included_files(MapWriter *writer, const char *heading, bool of_libraries) {
  const Resolution *resolution = writer->link->resolution;
  const FileId *users = find_first_users(resolution);
  EACH_FILE(linked, resolution) {
    const InputFile *file = linked->file;
    if (of_libraries ? !linked->library_name || !linked->wanted_for
                     : !file->origin.member || linked->is_compiled)
      continue;
    if (heading)
      append_format(&writer->text, "%s included to satisfy reference by file (symbol)\n\n",
                    heading);
    heading = NULL;
    FileId user = users[linked->wanted_for];
    put_column(writer, of_libraries ? linked->library_name : file_name(file), 30);
    append_format(
        &writer->text, "%s%s(%s)\n", user ? writer->file_names[user] : "", user ? " " : "",
        linked->wanted_for ? demangle(interned_text(resolution->interner, linked->wanted_for))
                           : "--whole-archive");
  }
  append_format(&writer->text, "%s", heading ? "" : "\n");
}

static void put_discarded(MapWriter *writer) {
  const InputSections *sections = writer->link->sections;
  append_format(&writer->text, "Discarded input sections\n\n");
  for (SectionId id = 1; id < sections->first_synthetic; id++)
    if (sections->all[id].name && !writer->link->liveness->live[id])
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
  SymbolId a = *(const SymbolId *)left, b = *(const SymbolId *)right;
  u64 first = ((const Symbol *)globals)[a].value, second = ((const Symbol *)globals)[b].value;
  return first != second ? (first > second) - (first < second) : (a > b) - (a < b);
}

static void put_symbol(MapWriter *writer, u64 address, const char *text) {
  append_format(&writer->text, "%16s0x%0*lx%16s%s\n", "", writer->digits, address, "", text);
}

static void put_fill(MapWriter *writer, u64 from, u64 to) {
  if (to <= from)
    return;
  put_extent(writer, " *fill*", from, to - from);
  append_format(&writer->text, " \n");
}

// Returns the thunk section that follows an input section, or NULL if no thunk does.
static const ThunkSection *thunks_after(const Layout *layout, SectionId id) {
  const ThunkSections *sections = &layout->relaxation.thunk_sections;
  const ThunkSection *next =
      sections->list.count ? &sections->list.items[sections->next[id]] : NULL;
  return next && next->follows.id == id && next->size ? next : NULL;
}

// GNU ld shows thunks as a section that is named after the one before it. Returns their end.
static u64 put_thunks(MapWriter *writer, const ThunkSection *section, u64 done) {
  const Link *link = writer->link;
  SectionId id = section->follows.id;
  u64 start = thunk_address(link->layout, section->thunks.items[0]);
  put_fill(writer, done, start);
  put_extent(writer, format(" %s.stub", link->sections->all[id].name), start, section->size);
  append_format(&writer->text, " %s\n", writer->file_names[0]);
  ThunkSymbolList symbols = link->layout->relaxation.thunk_symbols.all;
  for (u32 *at = &writer->thunk_symbols_done;
       *at < symbols.count && symbols.items[*at].section == id; ++*at)
    if (symbols.items[*at].size)
      put_symbol(writer, symbols.items[*at].address, symbols.items[*at].name);
  return start + section->size;
}

// Lists the input sections that one step of the plan placed, with their symbols.
static void put_input_sections(MapWriter *writer, u32 step) {
  const Link *link = writer->link;
  const OrderedInputs *inputs = &link->layout->inputs;
  u64 done = link->layout->steps[step].address;
  for (u32 i = inputs->step_starts[step]; i < inputs->step_starts[step + 1]; i++) {
    SectionId id = inputs->ids[i];
    u64 address = link->layout->section_addresses[id];
    if (!inputs->sizes[i] && id >= link->sections->first_synthetic)
      continue;
    put_fill(writer, done, address);
    const ThunkSection *thunks = thunks_after(link->layout, id);
    u64 size = thunks ? thunks->follows.size : inputs->sizes[i];
    put_input(writer, id, address, size);
    done = address + size;
    IdList symbols = writer->symbols[id];
    if (symbols.count)
      qsort_r(symbols.items, symbols.count, sizeof(SymbolId), compare_addresses,
              link->addresses->globals);
    EACH(symbol, symbols)
      put_symbol(writer, link->addresses->globals[*symbol].value,
                 demangle(name_of(writer->link->resolution, *symbol)));
    if (thunks)
      done = put_thunks(writer, thunks, done);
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
    put_extent(writer, "", result->address, statement->data->size);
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
    put_extent(writer, output->name, output->vma, output->size);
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
      put_input_sections(writer, i);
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

static void put_map(MapWriter *writer) {
  const Symbols *symbols = writer->link->symbols;
  writer->symbols = NEW_ARRAY(IdList, writer->link->sections->limit);
  for (SymbolId id = 1; id < symbols->global_limit; id++)
    if (symbols->globals[id].kind == SYMBOL_IN_SECTION)
      PUSH(&writer->symbols[symbols->globals[id].section], id);
  put_included_files(writer, "Archive member", false);
  put_included_files(writer, "As-needed library", true);
  put_discarded(writer);
  put_remaps(writer);
  put_regions(writer);
  put_steps(writer);
}

// The cross reference table

typedef struct {
  const char *name;
  FileId first;  // The file that defines the symbol or, if none does, one that refers to it.
  IdList others; // The other files that mention the symbol.
} CrossReference;

static int compare_names(const void *left, const void *right) {
  return strcmp(((const CrossReference *)left)->name, ((const CrossReference *)right)->name);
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
      all[count++] = (CrossReference){demangle(name_of(resolution, id)),
                                      resolution->resolved[id].file, all[id].others};
  qsort(all, count, sizeof *all, compare_names);

  append_format(&writer->text, "\nCross Reference Table\n\n%-50sFile\n", "Symbol");
  for (const CrossReference *symbol = all; symbol < all + count; symbol++) {
    append_format(&writer->text, "%-49s %s\n", symbol->name, writer->file_names[symbol->first]);
    EACH(other, symbol->others)
      append_format(&writer->text, "%50s%s\n", "", writer->file_names[*other]);
  }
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
  MapWriter writer = {.link = link,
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
  if (map_path(options))
    write_whole_file(map_path(options), bytes_in(writer.text));
  else
    fwrite(writer.text.items, 1, writer.text.count, stdout);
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
