// Keeping the cache within its limits, and the commands that look after it.
#pragma once

#include "lto/cache/policy.h"
#include "lto/cache/store.h"

// Of links, and of the back-end jobs of those that missed.
typedef struct {
  u64 link_hits, link_misses, job_hits, job_misses;
} CacheCounts;

// For the end of a link: adds to the counts, and evicts what was used longest ago if need be.
void close_cache(const Cache *cache, CacheCounts counts, CachePolicy policy);

void print_cache_stats(const Cache *cache, CachePolicy policy);
void clear_cache(const Cache *cache);
