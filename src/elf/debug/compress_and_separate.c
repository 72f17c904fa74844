// Compressing debug sections, and making the separate debug file. Each step edits the list of
// sections from rewrite_non_alloc.h, and the files are written at the end.
#include "elf/debug/compress_and_separate.h"

#include "base/compression.h"
#include "base/diagnostics.h"
#include "base/file.h"
#include "base/output_file.h"
#include "base/parallel.h"
#include "elf/debug/debug_names.h"
#include "elf/debug/gdb_index.h"
#include "elf/debug/libdw.h"

#include <libdeflate.h>

static Bytes compression_header(const ImageSection *section, DebugCompression style,
                                const ElfClass *class) {
  u8 *out = allocate(sizeof(ElfChdr));
  if (style == DEBUG_ZLIB_GNU) {
    store64(mempcpy(out, "ZLIB", 4), __builtin_bswap64(section->header.sh_size));
    return (Bytes){out, 4 + sizeof(u64)};
  }
  ElfChdr header = {.ch_type = style == DEBUG_ZSTD ? ELFCOMPRESS_ZSTD : ELFCOMPRESS_ZLIB,
                    .ch_size = section->header.sh_size,
                    .ch_addralign = section->header.sh_addralign};
  narrow(class, RECORD_CHDR, &header, 1, out);
  return (Bytes){out, class->sizes[RECORD_CHDR]};
}

typedef struct {
  const ImageSections *sections;
  const ElfOptions *options;
} SectionCompressor;

// A section that would not get smaller is left as it is.
static void compress_section(void *context, u32 index) {
  const SectionCompressor *compressor = context;
  const ElfOptions *options = compressor->options;
  const ElfClass *class = compressor->sections->class;
  ImageSection *section = &compressor->sections->all.items[index];
  if (!is_debug_section(section) || !starts_with(section->name, ".debug_") ||
      !section->contents.count)
    return;
  DebugCompression style = options->compress_debug_sections;
  ByteList chunks = {0};
  PUSH(&chunks, compression_header(section, style, class));
  compress_in_parallel(method_of(style), options->compress_debug_sections_level,
                       contents_of(section), &chunks);
  if (total_size(chunks) >= section->header.sh_size)
    return;
  section->contents = chunks;
  if (style == DEBUG_ZLIB_GNU)
    section->name = format(".z%s", section->name + 1);
  else
    section->header.sh_flags |= SHF_COMPRESSED;
  section->header.sh_addralign = style == DEBUG_ZLIB_GNU ? 1 : class->word;
}

// Tools match a debug file to its program by their segments, so the debug file has the same ones,
// with no bytes behind them.
static const ElfPhdr *segments_without_contents(const ImageSections *whole) {
  ElfPhdr *segments = copy_segments(whole);
  for (ElfPhdr *segment = segments; segment < segments + whole->header.e_phnum; segment++)
    if (segment->p_type != PT_PHDR) {
      segment->p_offset &= max(segment->p_align, 1) - 1;
      segment->p_filesz = 0;
    }
  return segments;
}

// The debug file has the headers of all sections, but the contents only of notes and of non-alloc
// sections.
static ByteList make_debug_file(const ImageSections *whole) {
  ImageSections sections = {.class = whole->class,
                            .header = whole->header,
                            .segments = segments_without_contents(whole),
                            .head = {whole->head.data, size_of_headers(&whole->header)}};
  EACH(original, whole->all) {
    ImageSection section = *original;
    if (section.header.sh_flags & SHF_ALLOC && section.header.sh_type != SHT_NOTE) {
      section.header.sh_type = SHT_NOBITS;
      section.header.sh_offset = sections.head.size;
      section.contents = (ByteList){0};
    }
    PUSH(&sections.all, section);
  }
  return assemble_file(&sections);
}

static bool is_stripped(const ImageSection *section, Strip strip) {
  return !(section->header.sh_flags & SHF_ALLOC) &&
         ((strip != STRIP_NOTHING && starts_with(section->name, ".stab")) ||
          (strip == STRIP_ALL && matches_one_of(section->name, ".symtab .symtab_shndx .strtab")));
}

// Writes the debug file, and replaces the program's debug sections with .gnu_debuglink. What -s or
// -S strips is removed only now, so that the debug file still has it.
static OutputFile separate_debug_sections(ImageSections *sections, const char *path, Strip strip) {
  ByteList file = make_debug_file(sections);
  u32 crc = 0;
  EACH(chunk, file)
    crc = chunk->size ? libdeflate_crc32(crc, chunk->data, chunk->size) : crc;
  EACH(section, sections->all)
    section->is_dropped |= is_debug_section(section) || is_stripped(section, strip);
  u64 name_size = strlen(base_name(path)), size = align_up(name_size + 1, 4) + sizeof crc;
  u8 *link = enlarge(base_name(path), name_size, size);
  store32(link + size - sizeof crc, crc);
  add_image_section(sections, ".gnu_debuglink", (Bytes){link, size}, 4);
  return write_chunks(path, file, AS_REPORT);
}

bool rewrites_debug_sections(const Link *link) {
  const ElfOptions *options = link->options;
  return options->gdb_index || options->compress_debug_sections || options->separate_debug_file ||
         debug_names_to_merge(link);
}

// Without libdw the link may fail, and that should not cost the previous output.
bool needs_image_in_memory(const ElfOptions *options) {
  return options->compress_debug_sections || options->separate_debug_file ||
         (options->gdb_index && !load_libdw());
}

static FileSizes measure_file(const ImageSections *sections, ByteList file) {
  FileSizes sizes = {total_size(file), .are_non_alloc_changed = true};
  EACH(section, sections->all)
    if (section->contents.count && !section->is_dropped && !(section->header.sh_flags & SHF_ALLOC))
      PUSH(&sizes.non_alloc,
           (SectionSize){copy_text(text_of(section->name)), total_size(section->contents)});
  return sizes;
}

FileSizes rewrite_debug_sections(OutputFile *output, const Link *link) {
  const ElfOptions *options = link->options;
  Bytes image = {output->data, output->size};
  ImageSections sections = split_image(image);
  if (debug_names_to_merge(link))
    merge_debug_names(&sections, link);
  if (options->gdb_index && find_image_section(&sections, ".debug_info"))
    add_image_section(&sections, ".gdb_index", make_gdb_index(image, &sections, link), 4);
  stop_on_errors();
  if (options->compress_debug_sections)
    parallel_for(sections.all.count, compress_section, &(SectionCompressor){&sections, options});
  // Neither file is renamed into place until both are complete.
  OutputFile debug =
      options->separate_debug_file
          ? separate_debug_sections(&sections, options->separate_debug_file, options->strip)
          : (OutputFile){0};
  ByteList file = assemble_file(&sections);
  FileSizes sizes = measure_file(&sections, file);
  if (output->path)
    rewrite_output(output, file);
  else
    *output = write_chunks(options->common.output, file,
                           is_relocatable(options) ? AS_OBJECT : AS_PROGRAM);
  publish_output(&debug);
  publish_output(output);
  return sizes;
}
