// .interp and the notes, which notes.h explains. All but the build id are complete before layout.
#include "elf/synthetic/notes.h"

#include "base/diagnostics.h"
#include "base/digest.h"
#include "base/parallel.h"
#include "elf/synthetic/memtag.h"
#include "elf/write/image.h"

#include <assert.h>
#include <errno.h>
#include <nettle/sha2.h>
#include <sys/random.h>

static u64 descriptor_offset(const char *owner) {
  return sizeof(ElfNhdr) + align_up(strlen(owner) + 1, 4);
}

// The descriptor has `size` bytes: `contents`, followed by zeros.
static Bytes make_note(const char *owner, u32 type, Text contents, u64 size) {
  u64 note_size = descriptor_offset(owner) + align_up(size, 4);
  ElfNhdr *note = allocate(note_size);
  *note = (ElfNhdr){.n_namesz = strlen(owner) + 1, .n_descsz = size, .n_type = type};
  memcpy(note + 1, owner, note->n_namesz);
  memcpy((u8 *)note + descriptor_offset(owner), contents.data, contents.size);
  return (Bytes){(const u8 *)note, note_size};
}

static const char *choose_interpreter(const Link *link) {
  if (link->options->dynamic_linker)
    return link->options->dynamic_linker;
  const char *for_abi = link->sections->abi.interpreter;
  return for_abi ? for_abi : link->target->interpreter;
}

Notes make_notes(const Link *link) {
  const ElfOptions *options = link->options;
  const Target *target = link->target;
  Notes notes = {.properties = make_property_note(link->sections->properties, target->class->word)};
  if (link->mode->is_dynamic && !is_shared(options) && !options->no_dynamic_linker) {
    const char *path = choose_interpreter(link);
    notes.interp = (Bytes){(const u8 *)path, strlen(path) + 1};
  }
  if (options->build_id != BUILD_ID_NONE)
    notes.build_id = make_note("GNU", NT_GNU_BUILD_ID, text_of(""), options->build_id_bytes.size);
  if (options->package_metadata) {
    Text json = text_of(options->package_metadata);
    notes.package = make_note("FDO", NT_FDO_PACKAGING_METADATA, json, align_up(json.size + 1, 4));
  }
  u32 memtag = android_memtag_word(options, target);
  if (memtag)
    notes.android_memtag = make_note("Android", NT_ANDROID_TYPE_MEMTAG,
                                     (Text){(const char *)&memtag, sizeof memtag}, sizeof memtag);
  return notes;
}

// The build id

enum { SHA256_CHUNK_SIZE = 1 << 20 };

typedef struct {
  Bytes file;
  u8 *hashes; // One for each chunk.
} ChunkHasher;

static void compute_sha256(Bytes bytes, u8 *hash) {
  struct sha256_ctx state;
  sha256_init(&state);
  sha256_update(&state, bytes.size, bytes.data);
  sha256_digest(&state, SHA256_DIGEST_SIZE, hash);
}

static void hash_chunk(void *context, u32 number) {
  const ChunkHasher *hasher = context;
  u64 start = (u64)number * SHA256_CHUNK_SIZE;
  compute_sha256(
      (Bytes){hasher->file.data + start, min(hasher->file.size - start, SHA256_CHUNK_SIZE)},
      hasher->hashes + (u64)number * SHA256_DIGEST_SIZE);
}

// The id is the hash of the chunks' hashes, so that threads can share the work.
static void write_sha256_id(Bytes file, u8 *id) {
  u64 chunks = divide_up(file.size, SHA256_CHUNK_SIZE);
  ChunkHasher hasher = {file, allocate(chunks * SHA256_DIGEST_SIZE)};
  parallel_for(chunks, hash_chunk, &hasher);
  compute_sha256((Bytes){hasher.hashes, chunks * SHA256_DIGEST_SIZE}, id);
}

void write_build_id(const Image *image, Bytes span_digests) {
  const ElfOptions *options = image->link->options;
  if (options->build_id == BUILD_ID_NONE)
    return;
  u8 *id = (u8 *)synthetic_data(image, SYN_BUILD_ID) + descriptor_offset("GNU");
  u64 size = options->build_id_bytes.size;
  if (options->build_id == BUILD_ID_GIVEN) {
    memcpy(id, options->build_id_bytes.data, size);
  } else if (options->build_id == BUILD_ID_RANDOM) {
    if (getrandom(id, size, 0) != (ssize_t)size)
      fatal("cannot make a random build id: %s", strerror(errno));
  } else if (options->build_id == BUILD_ID_SHA256) {
    write_sha256_id((Bytes){image->data, image->link->layout->file_size}, id);
  } else {
    // An id can be longer than one digest, so there are two, with different seeds.
    Digest digests[] = {digest(span_digests, 0), digest(span_digests, 1)};
    assert(size <= sizeof digests);
    memcpy(id, digests, size);
  }
}
