// Keys for the cache: SHA-256 of all that a result depends on.
#pragma once

#include "base/arena.h"

#include <nettle/sha2.h>

typedef struct {
  u8 bytes[SHA256_DIGEST_SIZE];
} Key;

typedef struct sha256_ctx KeyMaker;

// `purpose` keeps the keys of different kinds of thing apart.
KeyMaker start_key(const char *purpose);
Key finish_key(KeyMaker *maker);
Key make_key(const char *purpose, Bytes bytes);

// Each thing is mixed in with its size, so that no two lists of things run together alike.
void mix_bytes(KeyMaker *maker, Bytes bytes);
void mix_string(KeyMaker *maker, const char *string); // may be NULL
void mix_strings(KeyMaker *maker, StringList strings);
void mix_number(KeyMaker *maker, u64 number);
void mix_key(KeyMaker *maker, Key key);

// In hexadecimal.
const char *spell_key(Key key);

static inline bool is_same_key(Key a, Key b) { return memcmp(&a, &b, sizeof a) == 0; }
