// Linker-defined symbols, such as `_GLOBAL_OFFSET_TABLE_`, `_end` and those of --defsym, and the
// references that the linker makes itself, such as the entry point and -u.
//
// They are gathered into a made-up input, the *internal file*, so that they are resolved like any
// other symbols. Its symbol table uses ELF's fields in its own way:
//
//   - A definition has SHN_ABS, but st_value is not an address, since none is known before layout.
//     It is a packed SymbolAnchor, which says where the symbol will be.
//   - A definition with STB_WEAK means PROVIDE: it takes effect only if the name is referenced and
//     no object defines it. (A version's symbol needs no reference.) A definition with STB_GLOBAL
//     is an assignment, which overrides any object's definition.
//   - A reference with STB_GLOBAL extracts archive members. One with STB_WEAK does not.
//   - The symbols in a PROVIDE's expression come straight after its definition, as weak references
//     with ANCHOR_OPERAND.
//
// So `-u init` and a script with `top = 0x8000; PROVIDE(handler = fallback);` give:
//
//   name       st_shndx    binding      st_value
//   init       SHN_UNDEF   STB_GLOBAL   0
//   top        SHN_ABS     STB_GLOBAL   {ANCHOR_ASSIGNED, the first assignment}
//   handler    SHN_ABS     STB_WEAK     {ANCHOR_ASSIGNED, the second assignment}
//   fallback   SHN_UNDEF   STB_WEAK     {ANCHOR_OPERAND, 0}
#pragma once

#include "elf/script/script.h"
#include "elf/symbols/exports.h"

typedef enum {
  ANCHOR_ASSIGNED,     // The value of the script's assignment `number`.
  ANCHOR_SYNTHETIC,    // The start of the SyntheticSection `number`.
  ANCHOR_GOT_OUTPUT,   // The start of the output section that holds .got.
  ANCHOR_EHDR,         // The ELF header.
  ANCHOR_TLS_BASE,     // The base of this module's TLS block.
  ANCHOR_OUTPUT_START, // The start of the output section named like the input section `number`.
  ANCHOR_OUTPUT_END,   // The end of that output section.
  ANCHOR_VERSION,      // No address. The symbol only bears the name of the version `number`.
  ANCHOR_OPERAND,      // No definition, but a PROVIDE's operand. `number` is 1 if it is optional.
} AnchorKind;
_Static_assert(ANCHOR_OPERAND != 0, "an ordinary reference has the value 0, and is no operand");

// Where a linker-defined symbol will be, once there is a layout.
typedef struct {
  AnchorKind kind;
  u32 number;
} SymbolAnchor;

static inline u64 pack_anchor(SymbolAnchor anchor) {
  return (u64)anchor.kind << 32 | anchor.number;
}
static inline SymbolAnchor unpack_anchor(u64 value) {
  return (SymbolAnchor){value >> 32, (u32)value};
}

ElfFile *make_internal_file(const ExportPolicy *policy, const Script *script, const Target *target,
                            const ElfOptions *options);

// Whether a symbol of the internal file is a PROVIDE's operand. It counts as a reference only if
// the PROVIDE takes effect.
static inline bool is_operand(const ElfSym *entry) {
  return unpack_anchor(entry->st_value).kind == ANCHOR_OPERAND;
}

// Whether the expression can do without the operand, as `DEFINED(x) ? x : 0` can.
static inline bool is_optional_operand(const ElfSym *entry) {
  return unpack_anchor(entry->st_value).number;
}

// `PROVIDE(handler = fallback)` takes effect only if something uses `handler` and no input defines
// it. Only then is `fallback` referenced, and so kept by garbage collection and by LTO. Call this
// after the symbols are submitted.
void reference_provide_operands(Resolver *resolver);

// Returns X for `__start_X` and `__stop_X`, and NULL for any other name.
static inline const char *section_bounded_by(Text name) {
  if (!starts_with(name.data, "__start_") && !starts_with(name.data, "__stop_"))
    return NULL;
  return strchr(copy_text(name) + strlen("__"), '_') + 1;
}

static inline bool hides_section_bounds(const ElfOptions *options) {
  return options->z_start_stop_visibility == STV_HIDDEN ||
         options->z_start_stop_visibility == STV_INTERNAL;
}

static inline const char *entry_name(const ElfOptions *options) {
  return options->entry ? options->entry : "_start";
}

// GNU ld's `_start` comes from its built-in script. Under any other, its default is `start`.
static inline const char *preferred_entry_name(const ElfOptions *options, const Script *script) {
  return !options->entry && script->has_own_layout ? "start" : entry_name(options);
}
