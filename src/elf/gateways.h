// Gateways and import libraries, for a program whose functions are called by another program that
// is linked separately. Of weld's processors only Arm has them: see arch/arm/cmse.h.
//
// A *gateway* is code that the linker writes, which takes over the name of an *entry function* and
// leads to it. An *import library* is an object that has only absolute symbols. The other program
// is linked against it, and so learns addresses without getting any code.
#pragma once

#include "elf/link.h"

typedef struct {
  const Resolution *resolution;    // Each entry function's name now stands for its gateway.
  const struct Gateways *gateways; // The processor's own record, or NULL if there are none.
  FileId file; // The object that has them, which is the last file. It is 0 if none was needed.
} GatewayResult;

// None of these runs under -r, which leaves entry functions to the final link.
typedef struct GatewayHooks {
  // Whether some function of an IR module may be an entry function, which LTO must then keep.
  bool (*may_define_entries)(const IrModule *module);
  // Runs once LTO is over, and may add a file to the link.
  GatewayResult (*add)(const Link *link);
  // Reports gateways that the layout has put in the wrong place. Link.gateways must not be NULL.
  void (*check_addresses)(const Link *link);
  // Returns the contents of the file that --out-implib names.
  Bytes (*make_import_library)(const Link *link);
} GatewayHooks;
