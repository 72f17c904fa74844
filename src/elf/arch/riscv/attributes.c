// Merging the e_flags and the .riscv.attributes sections of RISC-V inputs ("Attributes" in the
// psABI).
//
// A file's e_flags say how it passes floating-point values, and its attributes say which extensions
// of the instruction set it uses, among other things. The output has the union of the extensions,
// each at its highest version, and the inputs must agree on the rest. For example:
//
//   rv64i2p1_m2p0  and  rv64i2p0_a2p1_c2p0  give  rv64i2p1_m2p0_a2p1_c2p0
#include "base/arena.h"
#include "base/diagnostics.h"
#include "elf/arch/build_attributes.h"
#include "elf/arch/riscv/riscv.h"

#include <ctype.h>
#include <stdlib.h>

enum { ABI_FLAGS = EF_RISCV_FLOAT_ABI | EF_RISCV_RVE };

enum {
  TAG_RISCV_STACK_ALIGN = 4,
  TAG_RISCV_ARCH = 5,
  TAG_RISCV_UNALIGNED_ACCESS = 6,
  TAG_RISCV_ATOMIC_ABI = 14,
  TAG_RISCV_X3_REG_USAGE = 16,
  TAG_LIMIT
};
enum { X3_IS_GP = 1 };       // A higher Tag_RISCV_x3_reg_usage gives the register another use.
enum { ATOMIC_ABI_A6S = 2 }; // This ABI for atomics is compatible with both A6C and A7.

typedef struct {
  const char *name;
  u64 major, minor;
} Extension;

typedef struct {
  u64 numbers[TAG_LIMIT];              // Indexed by tag; 0 if no input has set the attribute.
  const char *source_files[TAG_LIMIT]; // The input that each number came from, for errors.
  Text base;                           // "rv32" or "rv64".
  VEC(Extension) extensions;
  const char *last_architecture; // Most inputs repeat the last string, and need no parsing.
} Attributes;

static bool has_number(u64 tag) { return tag % 2 == 0; }
static bool has_string(u64 tag) { return tag % 2 == 1; }
static const AttributeVendor vendor = {"riscv", has_number, has_string};

static const char *describe_abi(u32 flags) {
  static const char *const names[] = {"soft-float", "single-float", "double-float", "quad-float"};
  return format("%s%s", flags & EF_RISCV_RVE ? "RVE " : "",
                names[(flags & EF_RISCV_FLOAT_ABI) >> 1]);
}

// "zve32x1p0" is version 1.0 of zve32x.
static Extension parse_extension(const char *word) {
  const char *end = word + strlen(word), *minor = end;
  while (minor > word && isdigit((u8)minor[-1]))
    minor--;
  const char *major = minor < end && minor - word > 1 && minor[-1] == 'p' ? minor - 1 : end;
  while (major > word && major < end && isdigit((u8)major[-1]))
    major--;
  return (Extension){copy_text((Text){word, major - word}), strtoull(major, NULL, 10),
                     major < end ? strtoull(minor, NULL, 10) : 0};
}

static void add_architecture(Attributes *merged, const char *text) {
  enum { BASE_SIZE = 4, MAX_EXTENSIONS = 1000 };
  if (strlen(text) <= BASE_SIZE ||
      (merged->last_architecture && equal(merged->last_architecture, text)))
    return;
  merged->last_architecture = text;
  merged->base = (Text){text, BASE_SIZE};
  StringList words = split_string(text + BASE_SIZE, "_");
  EACH(word, words) {
    Extension new = parse_extension(*word), *known = NULL;
    EACH(other, merged->extensions)
      known = equal(other->name, new.name) ? other : known;
    if (!known && *new.name && merged->extensions.count < MAX_EXTENSIONS)
      PUSH(&merged->extensions, new);
    else if (known &&
             (new.major != known->major ? new.major > known->major : new.minor > known->minor))
      *known = new;
  }
}

static void add_number(Attributes *merged, u64 tag, u64 value, const char *file) {
  static const char *const names[TAG_LIMIT] = {[TAG_RISCV_STACK_ALIGN] = "stack alignment",
                                               [TAG_RISCV_ATOMIC_ABI] = "ABI for atomics",
                                               [TAG_RISCV_X3_REG_USAGE] = "use of x3"};
  if (tag >= TAG_LIMIT || !value || value == merged->numbers[tag])
    return;
  u64 old = merged->numbers[tag];
  if (old && names[tag] &&
      !(tag == TAG_RISCV_ATOMIC_ABI && (old == ATOMIC_ABI_A6S || value == ATOMIC_ABI_A6S)))
    report_error(0, "%s: its %s is %lu, but that of %s is %lu", file, names[tag], value,
                 merged->source_files[tag], old);
  if (!old || (tag == TAG_RISCV_ATOMIC_ABI && old == ATOMIC_ABI_A6S)) {
    merged->numbers[tag] = value;
    merged->source_files[tag] = file;
  }
}

static void add_attributes(Attributes *merged, BuildAttributes list, const char *file) {
  EACH(attribute, list) {
    if (attribute->tag == TAG_RISCV_ARCH)
      add_architecture(merged, attribute->string);
    else
      add_number(merged, attribute->tag, attribute->number, file);
  }
}

// The canonical order of the ISA manual: single letters, then the Z extensions by their second
// letter in the same order, then the S extensions, and then the X extensions.
static u32 extension_order(const char *name) {
  static const char letters[] = "iemafdqlcbkjtpvnh";
  if (!name[1] || *name == 'z')
    return (name[1] ? 32 : 0) + strcspn(letters, (char[]){name[name[1] != '\0'], '\0'});
  return *name == 's' ? 64 : 65;
}

static int compare_extensions(const void *left, const void *right) {
  const char *a = ((const Extension *)left)->name, *b = ((const Extension *)right)->name;
  return extension_order(a) != extension_order(b)
             ? (int)extension_order(a) - (int)extension_order(b)
             : strcmp(a, b);
}

static const char *spell_architecture(Attributes *merged) {
  qsort(merged->extensions.items, merged->extensions.count, sizeof(Extension), compare_extensions);
  Buffer out = {0};
  append(&out, merged->base.data, merged->base.size);
  EACH(extension, merged->extensions)
    append_format(&out, "%s%s%lup%lu", extension == merged->extensions.items ? "" : "_",
                  extension->name, extension->major, extension->minor);
  PUSH(&out, '\0');
  return (const char *)out.items;
}

static Bytes write_attributes(Attributes *merged) {
  BuildAttributes list = {0};
  for (u32 tag = 0; tag < TAG_LIMIT; tag++) {
    if (tag == TAG_RISCV_ARCH && merged->extensions.count)
      PUSH(&list, (BuildAttribute){tag, .string = spell_architecture(merged)});
    if (merged->numbers[tag])
      PUSH(&list, (BuildAttribute){tag, .number = merged->numbers[tag]});
  }
  return write_build_attributes(&vendor, list);
}

// The e_flags of a file without code are ignored. Tools such as objcopy give it arbitrary ones.
Abi riscv_merge_abis(const FileAbi *abis, u32 count) {
  Attributes merged = {0};
  BuildAttributes list = {0};
  const FileAbi *first = NULL;
  u32 flags = 0;
  for (const FileAbi *file_abi = abis; file_abi < abis + count; file_abi++) {
    if (!read_build_attributes(file_abi->attributes, &vendor, &list))
      report_error(file_abi - abis, "%s: its RISC-V attributes are damaged", file_abi->file);
    add_attributes(&merged, list, file_abi->file);
    if (!file_abi->has_code)
      continue;
    first = first ? first : file_abi;
    if ((file_abi->flags ^ first->flags) & ABI_FLAGS && !file_abi->options.no_warn_mismatch)
      report_error(file_abi - abis, "%s is for the %s ABI, but %s is for the %s ABI",
                   file_abi->file, describe_abi(file_abi->flags), first->file,
                   describe_abi(first->flags));
    flags |= (first->flags & ABI_FLAGS) |
             (file_abi->is_library ? 0 : file_abi->flags & (EF_RISCV_RVC | EF_RISCV_TSO));
  }
  return (Abi){.flags = first || !count ? flags : abis->flags,
               .attributes = write_attributes(&merged),
               .has_no_global_pointer = merged.numbers[TAG_RISCV_X3_REG_USAGE] > X3_IS_GP};
}
