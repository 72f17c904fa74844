// The version line for each name. The wording has to satisfy all of these readers:
//
// - Linux's scripts/ld-version.sh wants "GNU ld" first and the version last, or else the word "LLD"
//   and then the version.
// - glibc's configure takes the last number after "GNU ld", "GNU gold" or "LLD".
// - libtool wants "GNU". It drops parentheses that more text follows, and then takes " 0." or " 1."
//   for a linker without version scripts. So weld's version has a "v" in any other place.
// - Meson takes the first number. It offers ThinLTO's cache only if the line has "LLD", or starts
//   with "GNU gold" or "mold". Meson 1.0 refuses ThinLTO itself otherwise.
// - CMake looks for "mold N", "LLD N", "GNU ld (...) N" and "GNU gold (...) N". It passes
//   --dependency-file to GNU ld only from 2.41 on.
// - GHC wants the line to start with the name of the linker that it asked for.
#include "elf/version_line.h"

#include "base/glob.h"
#include "cli/help.h"

#define GNU_LD "2.47"
#define GOLD "1.16"
#define LLD "23.1.0"
#define MOLD "3.0.0"

#define NOT_BINUTILS " compatible; this is weld " WELD_VERSION ", not GNU Binutils) "

const char *version_line(const char *program) {
  if (matches_one_of(program, "ld ld.bfd *-ld *-ld.bfd"))
    return "GNU ld (" GNU_LD NOT_BINUTILS GNU_LD;
  if (matches_one_of(program, "gold ld.gold *-gold *-ld.gold"))
    return "GNU gold (" GOLD NOT_BINUTILS GOLD;
  if (matches_one_of(program, "ld.lld ld.lld-* *-ld.lld"))
    return "LLD " LLD " (compatible with GNU linkers; this is weld v" WELD_VERSION ", not lld)";
  if (matches_one_of(program, "mold ld.mold *-ld.mold"))
    return "mold " MOLD " (compatible with GNU ld " GNU_LD "; this is weld v" WELD_VERSION
           ", not mold)";
  return "weld v" WELD_VERSION " (compatible with GNU ld " GNU_LD " and LLD " LLD " options)";
}
