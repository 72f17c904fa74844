// GUIDs, and sets of them.
#include "lto/llvm/guid.h"

#include <nettle/md5.h>
#include <stdlib.h>

u64 guid_of(Text prefix, Text name) {
  struct md5_ctx context;
  u8 digest[MD5_DIGEST_SIZE];
  u32 skipped = name.size && *name.data == '\1'; // It tells LLVM not to mangle the name.
  md5_init(&context);
  md5_update(&context, prefix.size, (const u8 *)prefix.data);
  md5_update(&context, name.size - skipped, (const u8 *)name.data + skipped);
  md5_digest(&context, sizeof digest, digest);
  return load64(digest);
}

static int compare_guids(const void *left, const void *right) {
  u64 a = *(const u64 *)left, b = *(const u64 *)right;
  return (a > b) - (a < b);
}

GuidSet make_guid_set(Guids guids) {
  if (guids.count)
    qsort(guids.items, guids.count, sizeof(u64), compare_guids);
  u32 count = 0;
  EACH(guid, guids)
    if (!count || guids.items[count - 1] != *guid)
      guids.items[count++] = *guid;
  return (GuidSet){guids.items, count};
}

bool has_guid(GuidSet set, u64 guid) {
  return set.count && bsearch(&guid, set.items, set.count, sizeof(u64), compare_guids);
}
