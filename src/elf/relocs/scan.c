// The rare cases of the relocation scan, which are out of line to keep the processors' loops small:
// symbols that are not in a section, and then addresses that the linker cannot simply store.
#include "elf/relocs/scan.h"

#include "base/diagnostics.h"
#include "elf/sections/reachability.h"

void scan_error(Scan *scan, const ElfRela *reloc, const char *pattern, ...) {
  if (scan->result.problem)
    return;
  va_list arguments;
  va_start(arguments, pattern);
  scan->result.problem = format_list(pattern, arguments);
  scan->result.faulty = reloc;
  va_end(arguments);
}

// Symbols that are not in a section

static ALWAYS_INLINE void mark_kept_section(void *context, SectionId id, bool through_start_stop) {
  const Scan *scan = context;
  mark_section_live(scan->mark, id, scan->found);
}

// A __start_ or __stop_ symbol may have many references and many sections, so only the first
// reference goes through the sections.
static void mark_start_stop_sections(Scan *scan, Symbol symbol) {
  const MarkLive *mark = scan->mark;
  if (scan->found && sections_bounded_by(mark->sections, symbol).count &&
      set_once(&mark->start_stop_reached[unpack_anchor(symbol.value).number]))
    each_section_kept_by(mark->link, symbol, mark_kept_section, scan);
}

static void note_use(Scan *scan, UseList *uses, const ElfRela *reloc, SymbolId id) {
  pthread_mutex_lock(&scan->mark->lock);
  PUSH(uses, (UndefinedUse){.symbol = id, .section = scan->id, .offset = reloc->r_offset});
  pthread_mutex_unlock(&scan->mark->lock);
}

// Two kinds of linker-defined symbol can still become undefined: __ehdr_start, if no segment maps
// the ELF header, and a __start_ or __stop_ symbol, if all its sections are collected.
static void note_linker_symbol_use(Scan *scan, const ElfRela *reloc, RelocSymbol sym) {
  MarkLive *mark = scan->mark;
  if (!(mark->symbols->resolution->resolved[sym.id].flags & STRONGLY_REFERENCED))
    return;
  if (unpack_anchor(sym.symbol.value).kind == ANCHOR_EHDR)
    note_use(scan, &mark->result->ehdr_start_uses, reloc, sym.id);
  else if (mark->link->options->z_start_stop_gc &&
           sections_bounded_by(mark->sections, sym.symbol).count)
    note_use(scan, &mark->start_stop_uses, reloc, sym.id);
}

static bool may_stay_undefined(const Scan *scan, RelocSymbol sym) {
  const ElfOptions *options = scan->mark->link->options;
  u8 flags = sym.symbol.flags;
  if (flags & IS_WEAK || is_relocatable(options) ||
      is_ignored_if_undefined(options, name_of(scan->mark->symbols->resolution, sym.id)))
    return true;
  return allows_undefined(options) &&
         (scan->mode.is_shared ? flags & IS_PREEMPTIBLE : !(flags & IS_LOCAL));
}

// Older compilers put these sections outside the COMDAT group of the function that they describe,
// so they remain when the group is discarded.
static bool may_refer_to_discarded(const InputSection *section) {
  return section->kind == SECTION_EH_FRAME || section->kind == SECTION_EXIDX ||
         starts_with(section->name, ".gcc_except_table") ||
         starts_with(section->name, ".gnu.linkonce.r.");
}

bool scan_unusual_symbol(Scan *scan, const ElfRela *reloc, RelocSymbol sym) {
  switch (sym.symbol.kind) {
  case SYMBOL_ANCHORED:
    mark_start_stop_sections(scan, sym.symbol);
    note_linker_symbol_use(scan, reloc, sym);
    return true;
  case SYMBOL_UNDEFINED:
    if (may_stay_undefined(scan, sym))
      return true;
    // An unwind entry names its personality routine, which a program with no unwinder can lack.
    if (scan->section->kind == SECTION_EXIDX && !reloc->r_type)
      return false;
    note_use(scan, &scan->mark->undefined, reloc, sym.id);
    return scan->mark->link->options->warn_unresolved_symbols ||
           scan->mark->link->options->common.diagnostics.noinhibit_exec;
  case SYMBOL_DISCARDED:
    if (!may_refer_to_discarded(scan->section))
      scan_error(scan, reloc, "refers to a section that was discarded");
    return false;
  default:
    return true;
  }
}

// Addresses that the linker cannot simply store

static const char *pic_flag(const Scan *scan) { return scan->mode.is_shared ? "-fPIC" : "-fPIE"; }

// The code expects a library's symbol to be in the executable. A variable therefore gets a copy
// relocation, and a function a canonical PLT entry: see synthetic/copy_relocs.h. x86 code may make
// a call with the same relocation type that takes an address, and a call needs only a plain PLT
// entry.
static void need_copy_or_canonical_plt(Scan *scan, const ElfRela *reloc, RelocSymbol sym) {
  const Resolution *resolution = scan->mark->symbols->resolution;
  const char *library = resolution->files[resolution->resolved[sym.id].file].file->origin.path;
  bool is_function = sym.symbol.flags & IS_FUNCTION;
  if (is_function && scan->section->flags & SHF_EXECINSTR &&
      scan->mark->link->target->is_branch(scan->section->data, reloc))
    add_needs(scan, sym, NEEDS_PLT);
  else if (st_visibility(elf_sym_of(resolution, sym.id)) == STV_PROTECTED)
    scan_error(
        scan, reloc, "needs the program's own %s, which %s would not use; recompile with -fPIC",
        is_function ? "address for a protected function" : "copy of a protected variable", library);
  else if (scan->mark->link->options->z_indirect_extern_access)
    scan_error(scan, reloc,
               "reaches into a library directly, which -z indirect-extern-access forbids; "
               "recompile with -mno-direct-extern-access");
  else if (is_function)
    add_needs(scan, sym, NEEDS_PLT | NEEDS_CANONICAL_PLT);
  else if (scan->mark->link->options->z_nocopyreloc)
    scan_error(scan, reloc,
               "needs a copy relocation, which -z nocopyreloc forbids; recompile with -fPIC");
  else
    add_needs(scan, sym, NEEDS_COPY);
}

// Only a Scan's first text relocation draws the warning, and equal warnings are printed once.
static void need_text_relocation(Scan *scan, const ElfRela *reloc) {
  const MarkLive *mark = scan->mark;
  if (mark->link->options->z_notext == CHOICE_NO || scan->section->kind == SECTION_EH_FRAME) {
    scan_error(scan, reloc, "would change a read-only section at run time; recompile with %s",
               pic_flag(scan));
    return;
  }
  STORE_RELAXED(&mark->result->has_text_relocations, true);
  if (scan->result.dyn_relocs.relative + scan->result.dyn_relocs.symbolic == 0 &&
      mark->link->options->z_notext == CHOICE_DEFAULT)
    report_warning(scan->section->file,
                   "%s has relocations in read-only sections, which the loader must make writable; "
                   "recompile with %s",
                   file_name(mark->symbols->resolution->files[scan->section->file].file),
                   pic_flag(scan));
}

static const char *output_kind(const Scan *scan) {
  return scan->mode.is_shared ? "shared library" : "position-independent executable";
}

// Whether the linker may store a value for which action_for says ACTION_ERROR, although the value
// will be wrong once the module is loaded at another address.
static bool may_resolve_statically(const Scan *scan, const ElfRela *reloc, Symbol symbol) {
  const Target *target = scan->mark->link->target;
  RelocType type = look_up_reloc(&target->relocs, reloc->r_type);
  // Some i386 boot loaders are linked with -pie, yet have 16-bit code that runs at its link
  // address.
  if (type.range == RANGE_WRAPPING && !is_elf64(target->class))
    return !(symbol.flags & IS_PREEMPTIBLE);
  if (symbol.kind != SYMBOL_UNDEFINED)
    return false;
  // An undefined weak symbol must have the address 0. AArch64's and RISC-V's instructions are
  // rewritten to compute that. x86's would compute the module's load address, and the symbol would
  // seem to be defined, so in x86 code only a branch is allowed.
  if (type.form)
    return is_unresolved_weak(symbol) || (symbol.flags & IS_WEAK && !scan->mode.is_shared);
  return is_unresolved_weak(symbol) &&
         (!(scan->section->flags & SHF_EXECINSTR) || target->is_branch(scan->section->data, reloc));
}

void need_unusual_address(Scan *scan, const ElfRela *reloc, RelocSymbol sym, RelocAction action) {
  if (action == ACTION_COPY_OR_CANONICAL_PLT) {
    need_copy_or_canonical_plt(scan, reloc, sym);
    return;
  }
  if (action == ACTION_ERROR) {
    if (!may_resolve_statically(scan, reloc, sym.symbol))
      scan_error(scan, reloc, "cannot be used in a %s; recompile with %s", output_kind(scan),
                 is_absolute_value(sym.symbol) ? "-fPIC" : pic_flag(scan));
    return;
  }
  if (!is_writable(scan->section))
    need_text_relocation(scan, reloc);
  if (action == ACTION_SYMBOLIC)
    add_needs(scan, sym, NEEDS_DYNSYM);
  scan->result.dyn_relocs.symbolic += action == ACTION_SYMBOLIC;
  scan->result.dyn_relocs.relative += action == ACTION_RELATIVE;
}

void refuse_unknown(Scan *scan, const ElfRela *reloc) {
  scan_error(scan, reloc, "%s", explain_unknown_reloc(scan->mark->link->target, reloc->r_type));
}

void refuse_addend(Scan *scan, const ElfRela *reloc) {
  scan_error(scan, reloc, "has an addend, which a GOT entry cannot have");
}

// A PLT entry jumps to the symbol itself, so the call must have no addend, beyond the bias, or the
// one by which x86 allows for the field's size. Under -z pac-plt the entry's GOT slot must be
// signed, and the loader signs only the slots that have a dynamic relocation.
void need_absolute_call(Scan *scan, const ElfRela *reloc, RelocSymbol sym, u32 pc_bias) {
  const MarkLive *mark = scan->mark;
  RelocType type = look_up_reloc(&mark->link->target->relocs, reloc->r_type);
  bool is_to_symbol_itself = reloc->r_sym && (reloc->r_addend == -(i64)pc_bias ||
                                              (!type.form && reloc->r_addend == -type.width));
  if (is_to_symbol_itself && !mark->link->options->z_pac_plt)
    add_needs(scan, sym, NEEDS_PLT);
  else
    scan_error(scan, reloc, "cannot reach an absolute address from a %s; call it through a pointer",
               output_kind(scan));
}

void scan_references(Scan *scan) {
  for (u32 i = 0; i < scan->reloc_count; i++)
    scan_symbol(scan, &scan->relocs[i], 0, &(RelocSymbol){0});
}
