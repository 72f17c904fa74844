// The file starts at the lowest load address, and gaps between sections are zeros.
#include "elf/write/binary.h"

#include "base/diagnostics.h"
#include "base/output_file.h"

static bool is_written(const Output *output) {
  return has_file_bytes(output) && output->flags & SHF_ALLOC;
}

static const Output *find_extreme(const Layout *layout, bool highest) {
  const Output *found = NULL;
  EACH_OUTPUT(output, layout)
    if (is_written(output) && (!found || (highest ? output->load_address + output->size >
                                                        found->load_address + found->size
                                                  : output->load_address < found->load_address)))
      found = output;
  return found;
}

static u64 binary_size(const Layout *layout, u64 limit) {
  const Output *first = find_extreme(layout, false), *last = find_extreme(layout, true);
  u64 size = first ? last->load_address + last->size - first->load_address : 0;
  if (size > layout->file_size && size - layout->file_size > limit)
    fatal("a binary file would have a gap of more than --padding-limit, which is %s: section %s is "
          "loaded at %#lx, and %s at %#lx",
          spell_size(limit), first->name, first->load_address, last->name, last->load_address);
  return size;
}

u64 write_binary(const u8 *image, const Layout *layout, const Options *options) {
  const Output *first = find_extreme(layout, false);
  OutputFile file =
      open_output(options->output, binary_size(layout, options->padding_limit), AS_PROGRAM);
  memset(file.data, 0, file.size);
  EACH_OUTPUT(output, layout)
    if (is_written(output))
      memcpy(file.data + (output->load_address - first->load_address), image + output->offset,
             output->size);
  commit_output(&file);
  return file.size;
}
