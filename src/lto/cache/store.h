// The LTO cache, which keeps compiled objects on disk so that a later link need not compile the
// same IR again.
//
// Results are cached at two levels. The entry for a whole request (plugin/request.c) hits when no
// IR has changed, and then no compiler runs at all. Failing that, the entry for a job (jobs/jobs.c)
// saves compiling one of GCC's LTRANS partitions or one ThinLTO module. Both kinds of key are
// SHA-256 hashes of four parts (KeyParts in key.h):
//
//                  For a request                  For a job
//   compiler       its programs and libraries     the same
//   options        all that affect the result     those that the back end reads
//   code           every IR file                  the partition or the module
//   dependencies   the symbol resolutions         ThinLTO's index and what the job imports
//
// On disk, the cache is one flat folder of records. A record is a file whose name is its key in
// hexadecimal. An entry is a record that lists the keys of its parts, and a part is a record whose
// key is the hash of its contents. An object that belongs to both a job and a request is thus
// stored once. After a link with one job, the folder has among others:
//
//   weld-lto-1/
//     3f09...   the job's entry       keys of: messages, object
//     b7e1...   the request's entry   keys of: messages, remarks, object
//     c25a...   a part                the object
//     ledger    the counts of hits and misses, and the time of the last pruning
//
// Other records hold the hashes of large compilers (hidden_inputs.h), the key parts that each job
// had last time (explain_miss), the digests of what jobs import (llvm/job_keys.c), whether an
// output's latest link had messages (llvm/thinlto.c), and its edit history (edit_history.h).
//
// Every record ends in a 32-byte checksum of its key and its contents. A file that is damaged, half
// written or under the wrong name fails the check. So links share a cache without locks, and a link
// that is killed leaves nothing that another would trust. No failure to read or write a record is
// an error: the result is a miss.
//
// Reading a record updates its modification time, and pruning deletes the least recently used.
#pragma once

#include "base/compression.h"
#include "lto/cache/key.h"

typedef struct {
  const char *folder;         // CACHE_FOLDER_NAME inside the folder that the user named.
  const char *working_folder; // Where the link runs. It tells apart projects whose files have the
                              // same names.
  bool has_folder;            // This link has created the folder, or tried to.
  // What programs have told this link about themselves. See ask_once.
  Map questions;
  StringList answers;
} Cache;

// The number is the version of the format. Another version's folder would sit beside this one.
#define CACHE_FOLDER_NAME "weld-lto-1"

// Nothing is created on disk until there is something to store.
Cache *open_cache(const char *root);

bool load_record(const Cache *cache, Key key, Bytes *contents);
void store_record(Cache *cache, Key key, Bytes contents);

// load_entry fails if any of the entry's parts is missing or damaged.
bool load_entry(const Cache *cache, Key key, ByteList *parts);
void store_entry(Cache *cache, Key key, ByteList parts);

// Returns the reason to give if the work called `name` misses, by comparing its key parts with
// those that it had last time. Records the new parts for next time.
const char *explain_miss(Cache *cache, const char *name, KeyParts now);

// How large the cache may grow. The settings and their syntax are those of LLVM's ThinLTO cache, as
// in `cache_size_bytes=2g:prune_after=48h`. A limit of 0 means no limit.
typedef struct {
  u64 cache_size_bytes, cache_size_files;
  u64 cache_size;                  // A percentage of the cache's size plus the disk's free space.
  u64 prune_after, prune_interval; // In seconds.
} CachePolicy;

// `text` may be NULL. A mistake in it is a fatal error.
CachePolicy parse_cache_policy(const char *text);

// Hits and misses of whole requests, and of the jobs of those requests that missed.
typedef struct {
  u64 link_hits, link_misses, job_hits, job_misses;
} CacheCounts;

// Adds a link's counts to the ledger, and prunes the cache if that is due.
void close_cache(const Cache *cache, CacheCounts counts, CachePolicy policy);

// For --lto-cache-stats and --lto-cache-clear.
void print_cache_stats(const Cache *cache, CachePolicy policy);
void clear_cache(const Cache *cache);
