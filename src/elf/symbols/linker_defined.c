// Linker-defined symbols: building the internal file, and then following the operands of the
// PROVIDEs that take effect.
#include "elf/symbols/linker_defined.h"

#include "base/glob.h"
#include "elf/input/symbol_builder.h"
#include "elf/synthetic_sections.h"
#include "symbols/wrap.h"

static const struct {
  const char *name;
  SymbolAnchor anchor;
} implicit_symbols[] = {
    {"_DYNAMIC", {ANCHOR_SYNTHETIC, SYN_DYNAMIC}},
    {"__GNU_EH_FRAME_HDR", {ANCHOR_SYNTHETIC, SYN_EH_FRAME_HDR}},
    {"_TLS_MODULE_BASE_", {ANCHOR_TLS_BASE, 0}},
};

static void refer_to(SymbolBuilder *builder, const char *name, bool needed) {
  u8 info = ELF64_ST_INFO(needed ? STB_GLOBAL : STB_WEAK, STT_NOTYPE);
  add_symbol(builder, text_of(name), (ElfSym){.st_info = info});
}

static void define(SymbolBuilder *builder, const char *name, SymbolAnchor anchor, bool provide,
                   u8 visibility) {
  bool is_object = anchor.kind == ANCHOR_VERSION || anchor.kind == ANCHOR_SYNTHETIC ||
                   anchor.kind == ANCHOR_GOT_OUTPUT;
  u8 type = anchor.kind == ANCHOR_TLS_BASE ? STT_TLS : is_object ? STT_OBJECT : STT_NOTYPE;
  add_symbol(builder, text_of(name),
             (ElfSym){.st_info = ELF64_ST_INFO(provide ? STB_WEAK : STB_GLOBAL, type),
                      .st_other = visibility,
                      .st_shndx = SHN_ABS,
                      .st_value = pack_anchor(anchor)});
}

static void add_implicit_symbols(SymbolBuilder *builder, const ElfOptions *options,
                                 const Target *target) {
  refer_to(builder, entry_name(options), !is_shared(options));
  refer_to(builder, options->init, false);
  refer_to(builder, options->fini, false);
  for (u32 i = 0; i < COUNT_OF(implicit_symbols); i++)
    define(builder, implicit_symbols[i].name, implicit_symbols[i].anchor, true, STV_HIDDEN);
  define(builder, "_GLOBAL_OFFSET_TABLE_",
         (SymbolAnchor){target->got_base_starts_output ? ANCHOR_GOT_OUTPUT : ANCHOR_SYNTHETIC,
                        target->got_has_base ? SYN_GOT : SYN_GOT_PLT},
         true, STV_HIDDEN);
}

// GNU ld defines a symbol named after each version, and packagers' lists of a library's symbols,
// such as Debian's, expect it. Here it is called `V@V`, so that it cannot clash with a function
// called V.
static void add_version_symbols(SymbolBuilder *builder, const VersionScript *versions) {
  for (u32 i = 0; i < versions->nodes.count; i++) {
    const char *name = versions->nodes.items[i].name;
    if (name)
      define(builder, format("%s@%s", name, name),
             (SymbolAnchor){ANCHOR_VERSION, FIRST_VERSION + i}, true, STV_DEFAULT);
  }
}

static void add_assigned_symbol(SymbolBuilder *builder, const Assignment *assignment,
                                const ElfOptions *options) {
  // A provided `__start_X` is protected, as the linker's own is, so that the loader cannot bind it
  // to another module's section X.
  bool is_section_bound = assignment->provide && section_bounded_by(text_of(assignment->symbol));
  // Start-up code reads these before any relocation is done, so no other module may interpose them.
  bool is_own_table = matches_one_of(assignment->symbol, "_DYNAMIC _GLOBAL_OFFSET_TABLE_");
  define(builder, assignment->symbol, (SymbolAnchor){ANCHOR_ASSIGNED, assignment->number},
         assignment->provide,
         assignment->hidden || is_own_table ? STV_HIDDEN
         : is_section_bound                 ? STV_PROTECTED
                                            : STV_DEFAULT);
  if (!assignment->provide)
    return;
  EACH(operand, assignment->operands)
    add_symbol(
        builder, text_of(wrapped_name(&options->wrap, operand->name)),
        (ElfSym){.st_info = ELF64_ST_INFO(STB_WEAK, STT_NOTYPE),
                 .st_value = pack_anchor((SymbolAnchor){ANCHOR_OPERAND, operand->is_optional})});
}

ElfFile *make_internal_file(const ExportPolicy *policy, const Script *script, const Target *target,
                            const ElfOptions *options) {
  SymbolBuilder builder = new_symbol_builder();
  if (options->entry)
    refer_to(&builder, options->entry, true);
  EACH(name, options->undefined)
    refer_to(&builder, *name, true);
  EACH(mention, script->symbol_uses)
    refer_to(&builder, wrapped_name(&options->wrap, mention->name), !mention->is_optional);
  if (!is_relocatable(options)) {
    refer_to(&builder, preferred_entry_name(options, script), false);
    add_implicit_symbols(&builder, options, target);
    add_version_symbols(&builder, &policy->versions);
  }
  EACH(assignment, script->symbols)
    add_assigned_symbol(&builder, *assignment, options);
  // This comes last so that a script's own PROVIDE wins. A script that does not load the ELF header
  // may have one.
  if (!is_relocatable(options))
    define(&builder, "__ehdr_start", (SymbolAnchor){ANCHOR_EHDR, 0}, true, STV_HIDDEN);

  ElfFile *file = NEW(ElfFile);
  file->base.origin.path = "the command line";
  file->base.kind = FILE_INTERNAL;
  file->symbols = built_symbols(&builder, 1);
  return file;
}

// If a PROVIDE has won the name, this adds its index in the internal file.
static void add_provider(const Resolver *resolver, NameId name, IdList *providers) {
  if (winning_rank(resolver, name) == RANK_PROVIDED)
    PUSH(providers, winner_of(resolver, name).index);
}

void reference_provide_operands(Resolver *resolver) {
  const InputFile *internal = resolver->resolution->files[INTERNAL_FILE].file;
  const NameId *names = resolver->names[INTERNAL_FILE];
  IdList providers = {0};
  // What IR uses is known for certain only once it is compiled, so until then every PROVIDE counts.
  for (u32 i = 0; i < internal->global_count; i++)
    if (rank_of(internal, i) == RANK_PROVIDED &&
        (resolver->flags[names[i]] & WANTS_PROVIDE || resolver->resolution->has_ir))
      add_provider(resolver, names[i], &providers);
  // An operand may be a provided symbol in its turn.
  bool *is_done = NEW_ARRAY(bool, internal->global_count);
  while (providers.count) {
    u32 provider = providers.items[--providers.count];
    if (is_done[provider])
      continue;
    is_done[provider] = true;
    for (u32 i = provider + 1; i < internal->global_count && is_operand(global_at(internal, i));
         i++) {
      resolver->flags[names[i]] |= SEEN_ON_COMMAND_LINE;
      add_provider(resolver, names[i], &providers);
    }
  }
}
