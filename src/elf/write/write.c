// Writes the image. Sections first, then the tables, and last the build id: a hash of the hashes of
// the spans.
#include "elf/write/write.h"

#include "base/diagnostics.h"
#include "base/digest.h"
#include "base/parallel.h"
#include "elf/write/parts.h"
#include "elf/write/spans.h"

#include <errno.h>
#include <sys/random.h>

typedef struct {
  const Image *image;
  Spans spans;
  Digest *digests; // by span; NULL if no hash is wanted
  bool *hashed;
} Job;

static void hash_span(void *context, u32 number) {
  const Job *job = context;
  const Span *span = &job->spans.items[number];
  if (job->hashed[number])
    return;
  job->digests[number] =
      digest((Bytes){job->image->data + span->begin, span->end - span->begin}, 0);
  job->hashed[number] = true;
}

static void fill_span(void *context, u32 number) {
  const Job *job = context;
  if (write_span(job->image, &job->spans.items[number]) && job->digests)
    hash_span(context, number);
}

static void write_build_id(Job *job) {
  const Options *options = job->image->options;
  if (options->build_id == BUILD_ID_NONE)
    return;
  u8 *id = (u8 *)table_data(job->image, TABLE_BUILD_ID) + NOTE_HEADER_SIZE;
  u64 size = options->build_id_bytes.size;
  if (options->build_id == BUILD_ID_GIVEN) {
    memcpy(id, options->build_id_bytes.data, size);
  } else if (options->build_id == BUILD_ID_RANDOM) {
    if (getrandom(id, size, 0) != (ssize_t)size)
      fatal("cannot make a random build id: %s", strerror(errno));
  } else {
    parallel_for(job->spans.count, hash_span, job);
    Bytes all = {(const u8 *)job->digests, job->spans.count * sizeof(Digest)};
    memcpy(id, (Digest[]){digest(all, 0), digest(all, 1)}, size);
  }
}

static u8 *place_of_table(const Image *image, Table table) {
  const Layout *layout = image->addresses->layout;
  SectionId id = table_section(image->addresses->sections, table);
  return table_size(image, table) && has_file_bytes(output_holding(layout, id))
             ? image->data + file_offset_of(layout, id)
             : NULL;
}

// Tables of ELF32's records are first written elsewhere, in ELF64's.
static void find_tables(Image *image) {
  const ElfClass *class = image->target->class;
  for (Table table = 0; table < TABLE_COUNT; table++) {
    TableKind kind = kind_of_table(table, class);
    u64 size = kind.type == SHT_NOBITS ? 0 : table_size(image, table);
    if (kind.record && !is_wide(class))
      image->tables[table] = allocate(size / kind.entry_size * elf64.sizes[kind.record]);
    else
      image->tables[table] =
          place_of_table(image, table) ? place_of_table(image, table) : allocate(size);
  }
}

static void narrow_tables(const Image *image) {
  const ElfClass *class = image->target->class;
  for (Table table = 0; table < TABLE_COUNT && !is_wide(class); table++) {
    TableKind kind = kind_of_table(table, class);
    if (kind.record && place_of_table(image, table))
      narrow(class, kind.record, image->tables[table], table_size(image, table) / kind.entry_size,
             place_of_table(image, table));
  }
}

void write_image(u8 *data, const Addresses *addresses, const Unwind *unwind, const Target *target,
                 const Options *options) {
  Image image = {data, addresses, unwind, target, .options = options};
  find_tables(&image);
  if (retains_relocs(options))
    image.symbol_indexes = NEW_ARRAY(u32, addresses->symbols->limit);
  if (options->emit_relocs)
    image.rewritten_relocs = NEW_ARRAY(ElfReloc *, addresses->sections->limit);
  if (table_size(&image, TABLE_EH_FRAME_HDR))
    image.fde_table = NEW_ARRAY(u64, unwind->fde_count);
  Job job = {&image, .spans = cut_into_spans(addresses)};
  if (options->build_id == BUILD_ID_HASH) {
    job.digests = NEW_ARRAY(Digest, job.spans.count);
    job.hashed = NEW_ARRAY(bool, job.spans.count);
  }

  parallel_for(job.spans.count, fill_span, &job);
  if (target->write_stubs)
    target->write_stubs(&image);
  write_script_bytes(&image);
  write_frame_index(&image);
  write_got(&image);
  write_dynamic(&image);
  write_symtab(&image);
  write_retained(&image);
  narrow_tables(&image);
  write_headers(&image);
  write_build_id(&job);
}
