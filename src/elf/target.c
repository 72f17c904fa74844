// The list of targets, and the ways to find one: by emulation (-m), by ELF header, by LLVM's target
// triple, or by BFD's name for the format.
#include "elf/target.h"

#include "base/diagnostics.h"
#include "base/glob.h"

#include <stdio.h>

// An Arm object does not say which system it is for. It gets the first of the two, since compilers
// give -m for Linux, and not for bare metal.
static const Target *const targets[] = {&x86_64_target,   &i386_target,      &aarch64_target,
                                        &arm_eabi_target, &arm_linux_target, &riscv64_target,
                                        &riscv32_target};

// As with GNU ld, the default is the host's processor.
#if defined(__aarch64__)
static const Target *default_target = &aarch64_target;
#elif defined(__riscv)
static const Target *default_target = &riscv64_target;
#else
static const Target *default_target = &x86_64_target;
#endif

static bool is_cross_linker;

void set_default_target(const Target *target) {
  default_target = target;
  is_cross_linker = true;
}

static u32 family_of(const Target *target) {
  return target->machine == EM_386 ? EM_X86_64 : target->machine;
}

bool may_be_inferred(const Target *target) {
  return !is_cross_linker || (family_of(target) == family_of(default_target) &&
                              !is_same_processor(target, default_target));
}

const Target *target_of_emulation(const char *emulation) {
  for (u32 i = 0; i < COUNT_OF(targets); i++)
    if (strstr(format(" %s ", targets[i]->emulations), format(" %s ", emulation)))
      return targets[i];
  return NULL;
}

const Target *find_target(const char *emulation) {
  const Target *target = emulation ? target_of_emulation(emulation) : default_target;
  if (!target)
    fatal("unsupported emulation: -m %s", emulation);
  return target;
}

const Target *target_of_elf(Bytes file) {
  const ElfEhdr *header = (const ElfEhdr *)file.data;
  if (!bytes_start_with(file, ELFMAG) || file.size < offsetof(ElfEhdr, e_version) ||
      header->e_ident[EI_DATA] != ELFDATA2LSB)
    return NULL;
  for (u32 i = 0; i < COUNT_OF(targets); i++)
    if (header->e_machine == targets[i]->machine &&
        header->e_ident[EI_CLASS] == (is_elf64(targets[i]->class) ? ELFCLASS64 : ELFCLASS32))
      return targets[i];
  return NULL;
}

// The search goes backwards, so that Arm's Linux comes before its bare metal, which takes the rest.
const Target *target_of_triple(const char *triple) {
  if (matches_one_of(triple, "*-windows* *-apple* *x32* *eb-*"))
    return NULL;
  for (u32 i = COUNT_OF(targets); i--;)
    if (matches_one_of(triple, targets[i]->triples))
      return targets[i];
  return NULL;
}

const Target *target_of_format(const char *format) {
  for (u32 i = 0; i < COUNT_OF(targets); i++)
    if (equal(format, targets[i]->format))
      return targets[i];
  return NULL;
}

void print_targets(void) {
  printf("\nweld: supported targets:");
  for (u32 i = 0; i < COUNT_OF(targets); i++)
    if (target_of_format(targets[i]->format) == targets[i])
      printf(" %s", targets[i]->format);
  printf("\nweld: supported emulations:");
  for (u32 i = 0; i < COUNT_OF(targets); i++)
    printf(" %s", targets[i]->emulations);
  printf("\n");
}

void print_emulations(void) {
  puts("  Supported emulations:");
  for (u32 i = 0; i < COUNT_OF(targets); i++) {
    StringList names = split_string(targets[i]->emulations, " ");
    EACH(name, names)
      printf("   %s\n", *name);
  }
}

static bool has_name(const RelocTable *table, u32 type) {
  return type < table->limit && table->names[type];
}

const char *reloc_name(const Target *target, u32 type) {
  const RelocTable *table = &target->relocs;
  return has_name(table, type) ? format("%s%s", table->prefix, table->names[type])
                               : format("type %u", type);
}

const char *explain_unknown_reloc(const Target *target, u32 type) {
  return has_name(&target->relocs, type) ? "is not supported in an object"
                                         : format("is unknown for %s", target->name);
}

ElfEhdr new_elf_header(const Target *target, u16 type, u32 flags) {
  return (ElfEhdr){.e_ident = {[EI_MAG0] = ELFMAG0,
                               [EI_MAG1] = ELFMAG1,
                               [EI_MAG2] = ELFMAG2,
                               [EI_MAG3] = ELFMAG3,
                               [EI_CLASS] = is_elf64(target->class) ? ELFCLASS64 : ELFCLASS32,
                               [EI_DATA] = ELFDATA2LSB,
                               [EI_VERSION] = EV_CURRENT},
                   .e_type = type,
                   .e_machine = target->machine,
                   .e_version = EV_CURRENT,
                   .e_flags = flags,
                   .e_ehsize = target->class->sizes[RECORD_EHDR]};
}
