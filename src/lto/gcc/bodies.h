// Which file of GCC's IR a compiled function came from.
//
// The IR has a section for each function's body, which is named for the function. That is enough
// unless the statics of several files share a name. GCC copies a body into its partition as it is,
// so weld then goes by the body itself: each object gets a list of the digests of its partition's
// bodies. The list follows the end of the ELF file, and so stays with the object in the cache.
#pragma once

#include "base/map.h"
#include "lto/plugin/request.h"

// From this version on, each partition is numbered afresh, so that an edit changes fewer of them.
enum { FIRST_GCC_WITH_STEADY_PARTITIONS = 15 };

// Large initial values of variables are among these.
typedef struct {
  const char *name;
  u32 order; // in which the source declares it
  Bytes bytes;
} GccBody;

typedef VEC(GccBody) GccBodies;

// Of an input or a partition.
GccBodies list_gcc_bodies(Bytes file);

// A symbol's name without the `.lto_priv.N` by which GCC keeps statics apart.
Text name_in_source(const char *name);

// Whether the source may give a function the attribute `constructor` or `destructor`.
bool may_mark_constructors(const IrModule *module);

// Whether a constructor or destructor may have the same name as a function of another file.
bool may_confuse_constructors(const LtoRequest *request);

const char *digest_body(const GccBody *body);

// What is to follow the object. It is empty if that has no constructors or destructors.
Bytes list_body_digests(Bytes object, const char *partition);

typedef struct {
  const char *digest;
  u32 order; // in the whole program, where the files follow each other in link order
} BodyDigest;

typedef struct {
  VEC(BodyDigest) all;
  Map numbers; // by symbol, from 1
} BodyDigests;

BodyDigests read_body_digests(Bytes object);

// Its `digest` is NULL if the object does not tell.
static inline BodyDigest find_body_digest(const BodyDigests *digests, const char *symbol) {
  u32 number = map_get(&digests->numbers, text_of(symbol));
  return number ? digests->all.items[number - 1] : (BodyDigest){0};
}
