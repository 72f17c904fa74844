// Keys are SHA-256 hashes, made by Nettle, which uses the processor's SHA instructions.
#include "lto/cache/key.h"

#include <nettle/base16.h>

KeyMaker start_key(const char *purpose) {
  KeyMaker maker;
  sha256_init(&maker);
  mix_string(&maker, purpose);
  return maker;
}

Key finish_key(KeyMaker *maker) {
  Key key;
  sha256_digest(maker, sizeof key.bytes, key.bytes);
  return key;
}

Key make_key(const char *purpose, Bytes bytes) {
  KeyMaker maker = start_key(purpose);
  mix_bytes(&maker, bytes);
  return finish_key(&maker);
}

void mix_number(KeyMaker *maker, u64 number) {
  sha256_update(maker, sizeof number, (const u8 *)&number);
}

void mix_bytes(KeyMaker *maker, Bytes bytes) {
  mix_number(maker, bytes.size);
  if (bytes.size)
    sha256_update(maker, bytes.size, bytes.data);
}

void mix_string(KeyMaker *maker, const char *string) {
  mix_bytes(maker, (Bytes){(const u8 *)string, string ? strlen(string) + 1 : 0});
}

void mix_strings(KeyMaker *maker, StringList strings) {
  mix_number(maker, strings.count);
  EACH(string, strings)
    mix_string(maker, *string);
}

void mix_key(KeyMaker *maker, Key key) { mix_bytes(maker, BYTES_OF(key)); }

const char *spell_key(Key key) {
  char *text = allocate(2 * sizeof key + 1);
  base16_encode_update(text, sizeof key.bytes, key.bytes);
  return text;
}
