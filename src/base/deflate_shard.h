// Raw deflate data (RFC 1951) for one shard of a stream, such that shards can be put end to end.
#pragma once

#include "base/types.h"

// `level` is one of zlib's. The result depends on nothing but the arguments.
Bytes deflate_shard(Bytes plain, u32 level, bool is_last);
