// The keys of the LTO cache. store.h explains the cache as a whole.
//
// A key is the SHA-256 hash of everything that a result depends on. This header has the hashing,
// the four parts of a result's key, and the placeholders that keep irrelevant changes out of a key.
//
// Every string and number that goes into a key is part of the cache's format. Changing one, even a
// `purpose`, makes the existing entries miss.
#pragma once

#include "base/arena.h"
#include "base/map.h"

#include <nettle/sha2.h>

typedef struct {
  u8 bytes[SHA256_DIGEST_SIZE];
} Key;

typedef struct sha256_ctx KeyMaker;

// `purpose` is hashed first, so that keys for different kinds of thing never collide.
KeyMaker start_key(const char *purpose);
Key finish_key(KeyMaker *maker);
Key make_key(const char *purpose, Bytes bytes);

// Bytes and strings are hashed with their sizes, so that "ab", "c" differs from "a", "bc".
void mix_bytes(KeyMaker *maker, Bytes bytes);
void mix_string(KeyMaker *maker, const char *string); // `string` may be NULL.
void mix_strings(KeyMaker *maker, StringList strings);
void mix_number(KeyMaker *maker, u64 number);
void mix_key(KeyMaker *maker, Key key);

// Returns the key in hexadecimal.
const char *spell_key(Key key);

static inline bool is_same_key(Key a, Key b) { return memcmp(&a, &b, sizeof a) == 0; }

// A result's key is made in four parts, so that a miss can be blamed on one of them.

typedef struct {
  Key compiler, options;
  Key code; // The IR.
  // How the rest of the program affects that code: symbol resolutions, or ThinLTO's imports.
  Key dependencies;
} KeyParts;
_Static_assert(sizeof(KeyParts) == 4 * sizeof(Key), "KeyParts is hashed and stored as bytes");

// Raise this when weld starts to make a different result from the same key parts. Earlier entries
// then miss, and are evicted in time.
#define RESULT_REVISION "3"

static inline Key result_key(KeyParts key_parts) {
  return make_key("result " RESULT_REVISION, BYTES_OF(key_parts));
}

// Placeholders for source hashes.
//
// Debug information carries a hash of each source file. Any edit to util.h, even to a comment,
// changes that hash, and with it the IR of all code that inlines from util.h. The hash affects
// nothing else in the object. So before IR is keyed, each such hash is replaced by a placeholder of
// the same size that depends only on the file's name. The cache holds objects with placeholders,
// and the real hashes are put back in the objects that are linked.

typedef struct {
  Bytes from, to;
} Replacement;

// A set of replacements of byte strings by others of the same size. A zeroed set is empty.
typedef struct {
  VEC(Replacement) all;
  Map numbers; // From the tail of each `from` to its index in `all`, plus one.
  u64 *filter; // A bit set with a bit for the hash of each tail.
} Replacements;

// A replacement is looked up by this many of the last bytes of its `from`, which must be no
// shorter.
enum { REPLACEMENT_TAIL = 8 };

// Returns false, and adds nothing, if another replacement's `from` has the same tail.
bool add_replacement(Replacements *replacements, Replacement replacement);

// Returns a changed copy, or the same bytes if there is nothing to replace.
Bytes apply_replacements(const Replacements *replacements, Bytes bytes);

// Returns a key to take a placeholder from. It depends on `name`, and on how many earlier calls
// with the same `counts` had that name.
Key placeholder_key(Map *counts, const char *name);
