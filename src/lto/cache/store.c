// The LTO cache on disk, in four steps: records and entries, the reasons for misses, the parser of
// the pruning policy, and pruning with the ledger.
#include "lto/cache/store.h"

#include "base/arena.h"
#include "base/diagnostics.h"
#include "base/file.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

Cache *open_cache(const char *root) {
  // A limit on file sizes must make a write fail, and not kill the link.
  signal(SIGXFSZ, SIG_IGN);
  Cache *cache = NEW(Cache);
  cache->folder = format("%s/" CACHE_FOLDER_NAME, root);
  cache->working_folder = real_path(".");
  return cache;
}

static const char *path_of(const Cache *cache, Key key) {
  return format("%s/%s", cache->folder, spell_key(key));
}

static Key checksum_of(Key key, Bytes contents) {
  KeyMaker maker = start_key("seal");
  mix_key(&maker, key);
  mix_bytes(&maker, contents);
  return finish_key(&maker);
}

bool load_record(const Cache *cache, Key key, Bytes *contents) {
  const char *path = path_of(cache, key);
  Bytes file = {0};
  if (identify_file(path).size < sizeof(Key) || read_file(path, &file) || file.size < sizeof(Key))
    return false;
  *contents = (Bytes){file.data, file.size - sizeof(Key)};
  utimensat(AT_FDCWD, path, NULL, 0); // Mark the record as recently used.
  return memcmp(checksum_of(key, *contents).bytes, file.data + contents->size, sizeof(Key)) == 0;
}

// Another link may have the old file mapped, so it is unlinked and never overwritten.
void store_record(Cache *cache, Key key, Bytes contents) {
  const char *path = path_of(cache, key);
  if (!cache->has_folder)
    make_folders_for(path, 0777);
  cache->has_folder = true;
  unlink(path);
  int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (fd < 0)
    return;
  Key checksum = checksum_of(key, contents);
  if (write_descriptor(fd, contents) || write_descriptor(fd, BYTES_OF(checksum)))
    unlink(path);
  close(fd);
}

// An empty part has an all-zero key, and no file.
bool load_entry(const Cache *cache, Key key, ByteList *parts) {
  Bytes list;
  if (!load_record(cache, key, &list))
    return false;
  *parts = (ByteList){0};
  for (u64 i = 0; i < list.size / sizeof(Key); i++) {
    Key part_key = ((const Key *)list.data)[i];
    Bytes part = {0};
    if (!is_same_key(part_key, (Key){0}) && !load_record(cache, part_key, &part))
      return false;
    PUSH(parts, part);
  }
  return true;
}

void store_entry(Cache *cache, Key key, ByteList parts) {
  Key *keys = NEW_ARRAY(Key, parts.count);
  for (u32 i = 0; i < parts.count; i++) {
    if (!parts.items[i].size)
      continue;
    keys[i] = make_key("part", parts.items[i]);
    if (!load_record(cache, keys[i], &(Bytes){0}))
      store_record(cache, keys[i], parts.items[i]);
  }
  store_record(cache, key, (Bytes){(const u8 *)keys, parts.count * sizeof(Key)});
}

// The "last" records serve only to explain misses. No result depends on them.

const char *explain_miss(Cache *cache, const char *name, KeyParts now) {
  Key key =
      make_key("last " RESULT_REVISION, bytes_of(format("%s\n%s", cache->working_folder, name)));
  Bytes record;
  const KeyParts *last = load_record(cache, key, &record) && record.size == sizeof now
                             ? (const KeyParts *)record.data
                             : NULL;
  if (last && memcmp(last, &now, sizeof now) == 0)
    return "its entry was evicted or damaged";
  store_record(cache, key, BYTES_OF(now));
  if (!last)
    return "it is new to the cache";
  if (!is_same_key(last->compiler, now.compiler))
    return "the compiler changed";
  if (!is_same_key(last->options, now.options))
    return "the options changed";
  return is_same_key(last->code, now.code) ? "what it imports or exports changed"
                                           : "its code changed";
}

// The pruning policy.

typedef struct {
  const char *name;
  u32 field;         // The offset of a u64 in CachePolicy.
  const char *units; // A letter for each of `scales`. A space stands for no unit.
  u64 scales[4];
  const char *example;
} PolicySetting;

#define FIELD(name) offsetof(CachePolicy, name)
static const PolicySetting settings[] = {
    {"cache_size_bytes", FIELD(cache_size_bytes), " kmg", {1, 1 << 10, 1 << 20, 1 << 30}, "500m"},
    {"cache_size_files", FIELD(cache_size_files), " ", {1}, "10000"},
    {"cache_size", FIELD(cache_size), "%", {1}, "50%"},
    {"prune_after", FIELD(prune_after), "smh", {1, 60, 3600}, "48h"},
    {"prune_interval", FIELD(prune_interval), "smh", {1, 60, 3600}, "20m"},
};

static u64 parse_amount(const PolicySetting *setting, const char *text) {
  char *end;
  u64 number = strtoull(text, &end, 10), amount = 0;
  const char *unit = strchr(setting->units, *end ? tolower((u8)*end) : ' ');
  if (!isdigit((u8)*text) || !unit || strlen(end) > 1 || (*unit == '%' && number > 100) ||
      __builtin_mul_overflow(number, setting->scales[unit - setting->units], &amount))
    fatal("in the LTO cache's policy, %s needs a value such as %s, not '%s'", setting->name,
          setting->example, text);
  return amount;
}

static void apply_setting(CachePolicy *policy, const char *item) {
  for (const PolicySetting *setting = settings; setting < settings + COUNT_OF(settings); setting++)
    if (starts_with(item, format("%s=", setting->name))) {
      store64((u8 *)policy + setting->field, parse_amount(setting, strchr(item, '=') + 1));
      return;
    }
  fatal("the LTO cache's policy has no setting '%s'; there are cache_size_bytes, "
        "cache_size_files, cache_size, prune_after and prune_interval",
        item);
}

// Pruning reads the whole folder. Under the generous default limit that is not worth doing at every
// link, so the default policy alone has an interval.
CachePolicy parse_cache_policy(const char *text) {
  StringList items = split_string(text ? text : "", ": \t\r\n");
  CachePolicy policy = {
      .cache_size_bytes = (u64)5 << 30, .cache_size = 75, .prune_interval = items.count ? 0 : 60};
  EACH(item, items)
    apply_setting(&policy, *item);
  return policy;
}

// Pruning and statistics. weld deletes only the ledger and files that are named like records, in
// case the user keeps anything else in the folder.

typedef struct {
  CacheCounts counts;
  i64 last_pruned;
} Ledger;
_Static_assert(sizeof(Ledger) == 40, "the ledger is part of the format on disk");

typedef struct {
  const char *path;
  u64 size;
  struct timespec used;
} RecordFile;

typedef struct {
  VEC(RecordFile) files;
  u64 size;
} RecordFiles;

static const char *ledger_path(const Cache *cache) { return format("%s/ledger", cache->folder); }

static Ledger read_ledger(int fd) {
  Ledger ledger;
  return read_fully(fd, &ledger, sizeof ledger) == sizeof ledger ? ledger : (Ledger){0};
}

static RecordFiles list_records(const Cache *cache) {
  RecordFiles records = {0};
  DIR *folder = opendir(cache->folder);
  for (const struct dirent *entry; folder && (entry = readdir(folder));) {
    const char *name = entry->d_name;
    struct stat status;
    if (strlen(name) != 2 * sizeof(Key) || name[strspn(name, "0123456789abcdef")] ||
        fstatat(dirfd(folder), name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode))
      continue;
    PUSH(&records.files,
         (RecordFile){format("%s/%s", cache->folder, name), status.st_size, status.st_mtim});
    records.size += status.st_size;
  }
  if (folder)
    closedir(folder);
  return records;
}

static int compare_ages(const void *left, const void *right) {
  struct timespec a = ((const RecordFile *)left)->used, b = ((const RecordFile *)right)->used;
  return a.tv_sec != b.tv_sec ? (a.tv_sec > b.tv_sec) - (a.tv_sec < b.tv_sec)
                              : (a.tv_nsec > b.tv_nsec) - (a.tv_nsec < b.tv_nsec);
}

static u64 size_limit(const Cache *cache, CachePolicy policy, u64 size) {
  u64 limit = policy.cache_size_bytes ? policy.cache_size_bytes : UINT64_MAX;
  struct statvfs disk;
  if (!policy.cache_size || statvfs(cache->folder, &disk) != 0)
    return limit;
  return min(limit, (size + disk.f_bavail * disk.f_frsize) / 100 * policy.cache_size);
}

static void prune(const Cache *cache, CachePolicy policy, i64 now) {
  RecordFiles records = list_records(cache);
  u64 limit = size_limit(cache, policy, records.size), count = records.files.count;
  if (count)
    qsort(records.files.items, count, sizeof(RecordFile), compare_ages);
  EACH(file, records.files) {
    bool is_old = policy.prune_after && now > file->used.tv_sec &&
                  (u64)(now - file->used.tv_sec) > policy.prune_after;
    if (!is_old && records.size <= limit &&
        (!policy.cache_size_files || count <= policy.cache_size_files))
      break;
    unlink(file->path);
    records.size -= file->size;
    count--;
  }
}

// Gives up after 20 ms. The link that holds the lock may have been suspended, and the counts are
// not worth waiting for.
static bool try_to_lock(int fd) {
  for (u32 tries = 0; fd >= 0 && tries < 20; tries++, usleep(1000))
    if (flock(fd, LOCK_EX | LOCK_NB) == 0)
      return true;
  return false;
}

void close_cache(const Cache *cache, CacheCounts counts, CachePolicy policy) {
  int fd = open(ledger_path(cache), O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);
  bool is_locked = try_to_lock(fd);
  Ledger ledger = read_ledger(fd);
  ledger.counts.link_hits += counts.link_hits;
  ledger.counts.link_misses += counts.link_misses;
  ledger.counts.job_hits += counts.job_hits;
  ledger.counts.job_misses += counts.job_misses;
  i64 now = time(NULL);
  bool is_due = (u64)now - (u64)ledger.last_pruned >= policy.prune_interval;
  ledger.last_pruned = is_due ? now : ledger.last_pruned;
  if (is_locked && lseek(fd, 0, SEEK_SET) == 0)
    write_descriptor(fd, BYTES_OF(ledger));
  close(fd);
  if (is_due)
    prune(cache, policy, now);
}

void print_cache_stats(const Cache *cache, CachePolicy policy) {
  int fd = open(ledger_path(cache), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  CacheCounts counts = read_ledger(fd).counts;
  close(fd);
  RecordFiles records = list_records(cache);
  u64 limit = size_limit(cache, policy, records.size);
  printf("folder  %s\nfiles   %u\nsize    %s\nlimit   %s\n", cache->folder, records.files.count,
         spell_size(records.size), limit == UINT64_MAX ? "none" : spell_size(limit));
  printf("links   %lu hits, %lu misses\njobs    %lu hits, %lu misses\n", counts.link_hits,
         counts.link_misses, counts.job_hits, counts.job_misses);
}

void clear_cache(const Cache *cache) {
  RecordFiles records = list_records(cache);
  PUSH(&records.files, (RecordFile){.path = ledger_path(cache)});
  EACH(file, records.files)
    if (unlink(file->path) != 0 && errno != ENOENT)
      fatal("cannot delete %s: %s", file->path, strerror(errno));
  rmdir(cache->folder);
}
