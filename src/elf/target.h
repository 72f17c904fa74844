// The Target: everything that weld knows about one processor, as a constant descriptor.
//
// To add a processor, define a Target in arch/ and list it in target.c. Most of the work is:
//
//   - the table of its relocation types (reloc_types.h);
//   - `scan`, which says what each relocation needs (relocs/scan.h);
//   - `relocate`, which applies each relocation (relocs/apply.h);
//   - `shape_plt` and `write_plt`, for the code of its PLT.
//
// The facts come from the processor's psABI, which is its supplement to the ELF specification. The
// functions on hot paths take a whole section or table at a time, so the loops inside them are
// compiled for that processor alone, and make no indirect call for each relocation.
#pragma once

#include "elf/class.h"
#include "elf/features.h"
#include "elf/format.h"
#include "elf/reloc_types.h"

struct ElfOptions;   // options.h
struct FileSummary;  // sections/input_sections.h
struct GatewayHooks; // gateways.h
struct Image;        // write/image.h
struct Link;         // link.h
struct PltFrames;    // synthetic/plt_unwind.h
struct RelaxPass;    // layout/relax.h
struct RelocContext; // relocs/apply.h
struct Scan;         // relocs/scan.h
struct Thunk;        // passes/thunks.h
struct ThunkNamer;   // layout/thunk_symbols.h

// How the inputs' values for one GNU property are combined into the output's.
typedef enum {
  PROPERTY_DROPPED, // The output does not get the property.
  PROPERTY_AND,     // For features that all of the code supports.
  PROPERTY_OR,      // For features that any of the code needs.
  PROPERTY_OR_AND,  // The values are ORed, but the result is kept only if every input has one.
} PropertyRule;

// What the link requires of the PLT's code.
typedef struct {
  bool has_landing_pads; // Entries start with a landing pad for indirect branches, for IBT or BTI.
  bool has_pac;          // Entries authenticate the pointers that they load (AArch64's PAC).
  bool is_pic;           // The output is position-independent.
  u32 abi_features;      // Abi.features, which say what instructions the core has.
} PltOptions;

// The sizes and form of the PLT, which synthetic/plt.h explains. It has a header, then the entries
// for imported functions, and then those for ifuncs.
typedef struct {
  u32 header_size, entry_size, ifunc_entry_size;
  u32 got_plt_header_words; // How many words at the start of .got.plt are reserved for the loader.
  bool has_plt_sec;         // Each function has a second entry, in .plt.sec, which calls go to.
  u32 imported_count;       // How many entries are for imported functions. shape_plt leaves it 0.
  u8 isa_bit;               // Target.isa_bit, if the entries' addresses have that bit.
  const char
      *mapping_symbol; // The one for the PLT's code, or NULL: see sections/mapping_symbols.h.
  const struct PltFrames *frames; // How the code moves the stack pointer, for unwinding.
  PltOptions options;
  u32 tags[2]; // The DT_ tags that tell the loader of this form of PLT. Unused ones are 0.
} PltShape;

// The offset of a PLT entry from the end of the header.
static inline u64 plt_entry_offset(const PltShape *shape, u32 number) {
  u64 imported = min(number, shape->imported_count);
  return imported * shape->entry_size + (number - imported) * shape->ifunc_entry_size;
}

// A range of PLT entries to write, with the .got.plt slots that they jump through.
typedef struct {
  PltShape shape;
  u8 *plt, *plt_sec, *got_plt; // The start of each section in the output.
  u64 plt_address, plt_sec_address, got_plt_address;
  u32 begin, end; // The entries' numbers. The range that starts at 0 includes the header.
  u32 word;       // The size of a slot, in bytes.
} PltImage;

// The options that bear on the merging of ABIs.
typedef struct {
  bool no_warn_mismatch, no_enum_size_warning, no_wchar_size_warning;
  bool is_relocatable; // -r was given.
} AbiOptions;

// What one input file declares about the ABI that its code follows.
typedef struct {
  const char *file; // The file's name, for messages.
  u32 flags;        // Its e_flags.
  Bytes attributes; // The contents of its attributes section.
  bool has_code, is_library;
  AbiOptions options;
} FileAbi;

// The ABI of the output.
typedef struct {
  u32 flags;                  // Its e_flags.
  Bytes attributes;           // The contents of its attributes section.
  bool has_no_global_pointer; // The code uses the global pointer's register for something else.
  u32 features;               // What the processor is known to have. The Target defines the bits.
  const char *interpreter;    // The loader for this ABI, or NULL if that is Target.interpreter.
} Abi;

typedef struct Target {
  // Names

  const char *name;       // The processor's name in messages.
  const char *emulations; // The names that -m accepts, separated by spaces.
  const char *format;     // BFD's name for the file format, as in OUTPUT_FORMAT.
  const char *triples;    // Globs, separated by spaces, for LLVM's target triples.
  const char *compilers;  // Globs for the triples of the GCCs that can compile for it, best first.
  const char *compiler_flag; // The option that those GCCs need for that, such as "-m32", or "".
  u16 machine;               // The ELF header's e_machine.
  const ElfClass *class;     // 32-bit or 64-bit ELF, and REL or RELA.

  // Defaults

  const char *interpreter;          // The loader's path, for --dynamic-linker.
  const char *const *library_paths; // Where -l looks, ending with NULL. "=" stands for the sysroot.
  u64 page_size;                    // For -z common-page-size.
  u64 max_page_size;                // For -z max-page-size.
  u64 image_base;                   // The lowest address of an executable that is not a PIE.
  bool separate_code;               // Whether -z separate-code is the default.
  u32 code_fill;                    // Four bytes of no-op instructions, to fill gaps in code.
  bool is_bare_metal;               // Nothing loads the headers, so the code starts at image_base.
  // For bare metal: the target that an input stands for instead if the link names a loader.
  const struct Target *with_loader;
  // Lines for the default linker script. Each may be NULL.
  struct {
    const char *after_rodata, *after_data, *before_bss, *after_bss;
  } script;

  // Relocations

  RelocTable relocs; // The relocation types that objects may have.
  u32 offset_reloc;  // The type that debug information uses for a 32-bit offset into a section.

  // The types of the dynamic relocations. Most are named as in the psABIs, less the prefix.
  struct {
    u32 abs_word;      // S + A, as wide as a pointer.
    u32 pc32;          // S + A - P. Only a processor with an R_PC_DYNAMIC type needs it.
    u32 relative;      // The load address + A.
    u32 irelative;     // The result of calling the ifunc resolver at the load address + A.
    u32 glob_dat;      // S, in a GOT entry.
    u32 jump_slot;     // S, in a .got.plt slot, which may be bound lazily.
    u32 copy;          // Copies a library's variable into the executable.
    u32 dtpmod;        // The id of the module that defines a thread-local variable.
    u32 dtpoff;        // The variable's offset in that module's TLS block.
    u32 tpoff;         // The variable's offset from the thread pointer.
    u32 tlsdesc;       // The variable's TLS descriptor.
    u32 negated_tpoff; // The negative of tpoff, or 0 if the processor has no such type.
  } dynamic;
  bool has_only_jump_slots; // The loader refuses other types, such as IRELATIVE, in .rela.plt.

  // The layout of thread-local storage, which relocs/tls.h explains.
  struct {
    bool is_variant_1; // The TLS blocks are above the thread pointer, and not below it.
    u32 tcb_size;      // In variant 1, the bytes between the thread pointer and the first block.
    u32 dtp_bias;      // The constant that the ABI subtracts from every DTPOFF value.
    // An executable's local dynamic code is relaxed to local exec, so the DTPOFF relocations in it
    // count from the thread pointer.
    bool dtpoff_becomes_tpoff;
  } tls;

  // The processor's part in .sframe, which sections/sframe.h explains. All is 0 if it has none.
  struct {
    u8 abi_arch;                // The header's sfh_abi_arch.
    int8_t cfa_fixed_ra_offset; // The header's sfh_cfa_fixed_ra_offset.
    u32 pc32, pc64;             // The relocation types for S + A - P.
  } sframe;

  // The processor's part in .ARM.exidx, which sections/exidx.h explains. All is 0 if it has none.
  struct {
    u32 type, segment_type; // Its sh_type, and the p_type of its program header.
    u32 prel31;             // The relocation type of an entry's words.
  } exidx;

  const struct GatewayHooks *gateways; // NULL if the processor has no gateways: see gateways.h.

  u32 eh_frame_type;     // An sh_type that .eh_frame may have in place of SHT_PROGBITS, or 0.
  u32 execute_only_flag; // The section flag for code that need not be readable, or 0.
  // The bit of a function symbol's value that selects an instruction set, and so is no part of its
  // address, as the Thumb bit is. 0 if the processor has none.
  u8 isa_bit;
  bool got_has_base; // _GLOBAL_OFFSET_TABLE_ is at the start of .got, and not of .got.plt.
  // It is rather at the start of the output section that holds .got, which is what
  // position-independent firmware keeps in a register.
  bool got_base_starts_output;
  // The DT_ tag which tells the loader that some function in the PLT has a variant calling
  // convention, whose registers lazy binding would clobber. 0 if the processor has none.
  u32 variant_pcs_tag;
  // The symbol whose address is kept in a register for reaching small data, or NULL.
  const char *global_pointer;
  bool deletes_code; // Relaxation removes bytes from sections, as on RISC-V.

  // What objects declare about themselves

  // The build attributes section, such as .riscv.attributes. The output has one only if the
  // processor has merge_abis.
  struct {
    const char *name;
    u32 type;         // Its sh_type.
    u32 segment_type; // The p_type of its program header, or 0 if it gets none.
  } attributes;
  // Combines the files' e_flags and attributes, and reports conflicts. Objects come before shared
  // libraries in the array. It may be NULL.
  Abi (*merge_abis)(const FileAbi *abis, u32 count);

  // Adds to an object's GNU properties the features that its attributes declare, and reports those
  // that weld cannot honour. It may be NULL.
  void (*read_markings)(const char *file, struct FileSummary *summary);
  // A type of section that asks for something that weld does not do, and is therefore an error.
  struct {
    u32 type;            // Its sh_type, or 0 if there is none.
    const char *problem; // The text of the error.
  } unsupported_section;

  // The GNU property in which objects declare their hardening features. See features.h.
  struct {
    u32 property; // Its pr_type. Bit 0 of its value must be the one that asks for landing pads.
    u32 bits[FEATURE_COUNT]; // Each feature's bit in the value, or 0 for another processor's.
  } features;
  // Says how to combine a GNU property of a type that is specific to the processor.
  PropertyRule (*property_rule)(u32 type);

  // Code

  // Whether a relocation is that of a call or a jump, and so does not take its symbol's address.
  // `code` is the section's contents, and the relocation's offset has been checked.
  bool (*is_branch)(const u8 *code, const ElfRela *reloc);
  // Whether a section's code may compute its own address without a relocation, which makes it
  // unsafe to fold. It is NULL if the processor's code always has a relocation for that.
  bool (*takes_own_address)(Bytes code);
  // Makes the stack check in a function's code ask for at least `extra` more bytes. Returns false
  // if there is no check. It is NULL if the processor has no split stacks: see
  // relocs/split_stack.h.
  bool (*adjust_stack_check)(u8 *code, u64 size, u64 extra);

  // Records what a section's relocations need. See relocs/scan.h.
  void (*scan)(struct Scan *scan);
  // Applies an alloc section's relocations. See relocs/apply.h.
  void (*relocate)(struct RelocContext *context);
  // Chooses the form of the PLT.
  PltShape (*shape_plt)(PltOptions plt_options);
  // Writes a range of PLT entries, and the initial contents of their slots.
  void (*write_plt)(const PltImage *image);

  // Each of the remaining functions may be NULL.

  // Returns a copy of the target that suits the options, if they change what a relocation means.
  const struct Target *(*apply_options)(const struct Target *target,
                                        const struct ElfOptions *options);
  // These two are for REL relocations whose types have a `form`, and whose addends are therefore
  // in some bits of an instruction. The first reads a section's relocations with their addends.
  // The second stores an addend, for -r.
  void (*read_relocs)(Bytes contents, const Elf32Rel *table, u32 count, ElfRela *relocs);
  void (*write_addend)(const struct RelocContext *context, const ElfRela *reloc, i64 addend);
  // Makes one pass of relaxation or thunk creation over a provisional layout. Returns whether any
  // size has changed, in which case the layout is made again. See layout/relax.h.
  bool (*relax)(struct RelaxPass *relax);
  // Returns a new value for Link.far_got_needs if the layout needs more GOT entries, and else NULL.
  const u8 *(*add_far_got_entries)(const struct Link *link);
  // Gives one thunk its symbols. See layout/thunk_symbols.h.
  void (*name_thunk)(struct ThunkNamer *namer, const struct Thunk *thunk);
  // Writes the code that `relax` has added: thunks, or on RISC-V the no-ops for alignment under -r.
  void (*write_thunks)(const struct Image *image);
  // Applies an R_ADD_SUB relocation in a non-alloc section.
  void (*apply_add_sub)(const struct RelocContext *context, const ElfRela *reloc, RelocType type);
} Target;

extern const Target x86_64_target, i386_target, aarch64_target, arm_eabi_target, arm_linux_target,
    riscv64_target, riscv32_target;

// Whether two targets take the same files, as Arm's two do. They differ only in their conventions.
static inline bool is_same_processor(const Target *a, const Target *b) {
  return a && b && a->machine == b->machine && a->class == b->class;
}

// Returns an ELF header that has yet to get its entry point and its tables.
ElfEhdr new_elf_header(const Target *target, u16 type, u32 flags);

// The target that -m names, or the default one for NULL. An unknown name ends the process.
const Target *find_target(const char *emulation);
void set_default_target(const Target *target);

// Whether an input may choose this target. A linker that is named for one target keeps to it, so
// that a cross build notices when it has run the wrong compiler.
bool may_be_inferred(const Target *target);

// The target of an emulation, an ELF file, an LLVM triple or a BFD format. NULL if weld has none.
const Target *target_of_emulation(const char *emulation);
const Target *target_of_elf(Bytes file);
const Target *target_of_triple(const char *triple);
const Target *target_of_format(const char *format);

// Prints the lines by which libtool learns that weld makes ELF shared libraries.
void print_targets(void);
// Prints the list that follows the version under -V.
void print_emulations(void);

const char *reloc_name(const Target *target, u32 type);

// Returns the end of the error message for a relocation of the kind R_UNKNOWN.
const char *explain_unknown_reloc(const Target *target, u32 type);
