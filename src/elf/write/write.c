// Writing the output, which write.h explains. write_image has the order of the writers, and
// write_output opens and closes the file.
#include "elf/write/write.h"

#include "base/digest.h"
#include "base/mappings.h"
#include "base/output_file.h"
#include "base/parallel.h"
#include "elf/synthetic/notes.h"
#include "elf/write/binary.h"
#include "elf/write/headers.h"
#include "elf/write/script_bytes.h"
#include "elf/write/spans.h"

typedef struct {
  const OutputFile *output;
  const Image *image;
  Spans spans;
  Digest *digests; // Indexed by span. Both arrays are NULL unless the build id is a hash.
  bool *is_hashed;
} SpanWriter;

// A span that is one large input section is hashed in pieces, and its hash is that of theirs.
enum { LARGEST_HASHED_PIECE = 1 << 20 };

typedef struct {
  Bytes bytes;
  Digest *digests;
} PieceHasher;

static void hash_piece(void *context, u32 number) {
  const PieceHasher *hasher = context;
  u64 offset = (u64)number * LARGEST_HASHED_PIECE;
  hasher->digests[number] = digest(
      (Bytes){hasher->bytes.data + offset, min(hasher->bytes.size - offset, LARGEST_HASHED_PIECE)},
      0);
}

static Digest digest_in_pieces(Bytes bytes) {
  u32 count = divide_up(bytes.size, LARGEST_HASHED_PIECE);
  if (count <= 1)
    return digest(bytes, 0);
  PieceHasher hasher = {bytes, NEW_ARRAY(Digest, count)};
  parallel_for(count, hash_piece, &hasher);
  return digest((Bytes){(const u8 *)hasher.digests, count * sizeof(Digest)}, 0);
}

static void hash_span(void *context, u32 number) {
  const SpanWriter *writer = context;
  const Span *span = &writer->spans.items[number];
  if (writer->is_hashed[number])
    return;
  writer->digests[number] =
      digest_in_pieces((Bytes){writer->image->data + span->begin, span->end - span->begin});
  writer->is_hashed[number] = true;
}

// The spans that end in one huge page of the file.
typedef struct {
  const SpanWriter *writer;
  u32 first;
} PageOfSpans;

static void write_and_hash_span(void *context, u32 index) {
  const PageOfSpans *page = context;
  const SpanWriter *writer = page->writer;
  const Span *span = &writer->spans.items[page->first + index];
  if (!write_span(writer->image, span))
    return;
  if (writer->digests)
    hash_span((void *)writer, page->first + index);
  finish_range(writer->output, span->begin, span->end);
}

static void write_page(void *context, u64 begin, u64 end) {
  const SpanWriter *writer = context;
  PageOfSpans page = {writer, begin ? count_spans_up_to(writer->spans, begin) : 0};
  parallel_for(count_spans_up_to(writer->spans, end) - page.first, write_and_hash_span, &page);
}

// Hashes the spans that were not final when they were written, and returns the digests of all
// spans.
static Bytes finish_digests(SpanWriter *writer) {
  if (!writer->digests)
    return (Bytes){0};
  parallel_for(writer->spans.count, hash_span, writer);
  return (Bytes){(const u8 *)writer->digests, writer->spans.count * sizeof(Digest)};
}

// Returns NULL if the section has no bytes in the file.
static u8 *location_in_file(const Image *image, SyntheticSection synthetic) {
  const Layout *layout = image->link->layout;
  SectionId id = synthetic_section_id(image->link->sections, synthetic);
  return synthetic_size(image, synthetic) && has_file_bytes(output_holding(layout, id))
             ? image->data + file_offset_of(layout, id)
             : NULL;
}

// Writers make only ELF64's records, so for ELF32 they get a buffer that is narrowed afterwards. A
// section that is not in the file gets a buffer too, so that no writer has to check for it.
static void locate_synthetic_sections(Image *image) {
  const ElfClass *class = image->link->target->class;
  for (SyntheticSection synthetic = 0; synthetic < SYN_COUNT; synthetic++) {
    SyntheticKind kind = kind_of_synthetic(synthetic, class);
    u64 size = kind.type == SHT_NOBITS ? 0 : synthetic_size(image, synthetic);
    if (kind.record && !is_elf64(class))
      image->synthetic[synthetic] = allocate(size / kind.entry_size * elf64.sizes[kind.record]);
    else
      image->synthetic[synthetic] =
          location_in_file(image, synthetic) ? location_in_file(image, synthetic) : allocate(size);
  }
}

static void narrow_synthetic_sections(const Image *image) {
  const ElfClass *class = image->link->target->class;
  for (SyntheticSection synthetic = 0; synthetic < SYN_COUNT && !is_elf64(class); synthetic++) {
    SyntheticKind kind = kind_of_synthetic(synthetic, class);
    if (kind.record && location_in_file(image, synthetic))
      narrow(class, kind.record, image->synthetic[synthetic],
             synthetic_size(image, synthetic) / kind.entry_size,
             location_in_file(image, synthetic));
  }
}

static void write_image(const OutputFile *output, const Link *link) {
  const ElfOptions *options = link->options;
  const Target *target = link->target;
  Image image = {.data = output->data, .link = link};
  locate_synthetic_sections(&image);
  if (!is_relocatable(options))
    image.own_addresses = find_own_addresses(link);
  if (emits_relocs(options))
    image.symbol_indexes = NEW_ARRAY(u32, link->symbols->limit);
  if (options->emit_relocs)
    image.rewritten_relocs = NEW_ARRAY(ElfRela *, link->sections->limit);
  if (synthetic_size(&image, SYN_EH_FRAME_HDR))
    image.fde_table = NEW_ARRAY(u64, total_fde_count(link));
  SpanWriter writer = {output, &image, .spans = divide_into_spans(link->layout, link->sections)};
  if (options->build_id == BUILD_ID_HASH) {
    writer.digests = NEW_ARRAY(Digest, writer.spans.count);
    writer.is_hashed = NEW_ARRAY(bool, writer.spans.count);
  }

  fill_by_pages(output, write_page, &writer);
  if (target->write_thunks)
    target->write_thunks(&image);
  write_script_bytes(&image);
  write_synthetic_sections(&image);
  narrow_synthetic_sections(&image);
  write_headers(&image);
  write_build_id(&image, finish_digests(&writer));
}

// Most links write straight into the output file. For --oformat binary, and to compress or separate
// debug sections, the image is made in memory and the file is derived from it.
FileSizes write_output(const Link *link) {
  const ElfOptions *options = link->options;
  const Layout *layout = link->layout;
  bool is_direct = !options->oformat_binary && !needs_image_in_memory(options);
  OutputFile output =
      is_direct ? open_output(options->common.output, layout->file_size,
                              is_relocatable(options) ? AS_OBJECT : AS_PROGRAM)
                : (OutputFile){allocate_for_threads(layout->file_size), .size = layout->file_size};
  end_phase("open output");
  write_image(&output, link);
  check_mappings_in_parallel();
  end_phase("write");
  FileSizes sizes = {.total = layout->file_size};
  if (options->oformat_binary)
    sizes = (FileSizes){write_binary(output.data, layout, options), .are_non_alloc_changed = true};
  else if (rewrites_debug_sections(link))
    sizes = rewrite_debug_sections(&output, link);
  else
    commit_output(&output);
  end_phase("close output");
  return sizes;
}
