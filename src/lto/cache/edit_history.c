// The edit history on disk. It is one record of the cache, which gives it a checksum, and lets it
// be pruned and cleared like any other. Of links that run at once, the last to store its history
// wins.
//
// Numbers are little-endian, and strings end in a NUL:
//
//   u32 count, and for each file:   name, u64 u64 contents, u8 is_in_working_set, u8 must_be_joint,
//                                   u32 idle_links, i64 changed_at
//   u8 keeps_all
//   u32 count, and as many names:   once each for `used` and `removed`
#include "lto/cache/edit_history.h"

#include "base/reader.h"

// The version is in the key, so the histories of different versions do not meet.
#define HISTORY_VERSION "1"

// The names of inputs are relative to the working folder, so that is part of the key.
static Key history_key(const Cache *cache, const char *output) {
  KeyMaker maker = start_key("edit history " HISTORY_VERSION);
  mix_string(&maker, cache->working_folder);
  mix_string(&maker, output);
  return finish_key(&maker);
}

static FileHistory read_file_history(Reader *reader) {
  FileHistory file = {.name = read_string(reader)};
  file.contents.low = read_fixed(reader, 8);
  file.contents.high = read_fixed(reader, 8);
  file.is_in_working_set = read_fixed(reader, 1);
  file.must_be_joint = read_fixed(reader, 1);
  file.idle_links = read_fixed(reader, 4);
  file.changed_at = (i64)read_fixed(reader, 8);
  return file;
}

static StringSet read_names(Reader *reader) {
  StringSet names = {0};
  for (u32 left = read_fixed(reader, 4); left && !reader->failed; left--)
    add_to_set(&names, read_string(reader));
  return names;
}

void load_edit_history(const Cache *cache, const char *output, EditHistory *history) {
  Reader reader = {0};
  if (!load_record(cache, history_key(cache, output), &reader.rest))
    return;
  EditHistory found = {0};
  for (u32 left = read_fixed(&reader, 4); left && !reader.failed; left--)
    PUSH(&found.files, read_file_history(&reader));
  found.keeps_all = read_fixed(&reader, 1);
  found.used = read_names(&reader);
  found.removed = read_names(&reader);
  if (!reader.failed)
    *history = found;
}

static void write_fixed(Buffer *record, u64 number, u32 size) { append(record, &number, size); }

static void write_string(Buffer *record, const char *string) {
  append(record, string, strlen(string) + 1);
}

static void write_names(Buffer *record, const StringSet *names) {
  write_fixed(record, names->list.count, 4);
  EACH(name, names->list)
    write_string(record, *name);
}

void store_edit_history(Cache *cache, const char *output, const EditHistory *history) {
  Buffer record = {0};
  write_fixed(&record, history->files.count, 4);
  EACH(file, history->files) {
    write_string(&record, file->name);
    write_fixed(&record, file->contents.low, 8);
    write_fixed(&record, file->contents.high, 8);
    write_fixed(&record, file->is_in_working_set, 1);
    write_fixed(&record, file->must_be_joint, 1);
    write_fixed(&record, file->idle_links, 4);
    write_fixed(&record, file->changed_at, 8);
  }
  write_fixed(&record, history->keeps_all, 1);
  write_names(&record, &history->used);
  write_names(&record, &history->removed);
  store_record(cache, history_key(cache, output), bytes_in(record));
}
