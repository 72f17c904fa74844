// The name, type and flags of each synthetic section, and how they vary with the ELF class.
#include "elf/synthetic_sections.h"

#include "base/arena.h"

enum { R = SHF_ALLOC, RW = SHF_ALLOC | SHF_WRITE, RX = SHF_ALLOC | SHF_EXECINSTR };

// In the table below, WORD stands for the size of an address in the output's class.
enum { WORD = 8 };
_Static_assert(RECORD_EHDR == 0, "no section holds ELF headers, so a `record` of 0 can mean none");

static const SyntheticKind kinds[SYN_COUNT] = {
    [SYN_INTERP] = {".interp", SHT_PROGBITS, R, .align = 1},
    [SYN_GNU_PROPERTY] = {".note.gnu.property", SHT_NOTE, R, .align = WORD},
    [SYN_BUILD_ID] = {".note.gnu.build-id", SHT_NOTE, R, .align = 4},
    [SYN_PACKAGE] = {".note.package", SHT_NOTE, R, .align = 4},
    [SYN_ANDROID_MEMTAG] = {".note.android.memtag", SHT_NOTE, R, .align = 4},
    [SYN_SYSV_HASH] = {".hash", SHT_HASH, R, .align = WORD, .entry_size = 4},
    [SYN_GNU_HASH] = {".gnu.hash", SHT_GNU_HASH, R, .align = WORD},
    [SYN_DYNSYM] = {".dynsym", SHT_DYNSYM, R, .align = WORD, .record = RECORD_SYM},
    [SYN_DYNSTR] = {".dynstr", SHT_STRTAB, R, .align = 1},
    [SYN_VERSYM] = {".gnu.version", SHT_GNU_versym, R, .align = 2, .entry_size = 2},
    [SYN_VERDEF] = {".gnu.version_d", SHT_GNU_verdef, R, .align = WORD},
    [SYN_VERNEED] = {".gnu.version_r", SHT_GNU_verneed, R, .align = WORD},
    [SYN_RELA_DYN] = {".rela.dyn", SHT_RELA, R, .align = WORD, .record = RECORD_RELA},
    [SYN_ANDROID_RELA] = {".rela.dyn", SHT_ANDROID_RELA, R, .align = WORD, .entry_size = 1},
    [SYN_RELR_DYN] = {".relr.dyn", SHT_RELR, R, .align = WORD, .entry_size = WORD},
    [SYN_RELA_PLT] = {".rela.plt", SHT_RELA, R, .align = WORD, .record = RECORD_RELA},
    [SYN_RELA_IPLT] = {".rela.iplt", SHT_RELA, R, .align = WORD, .record = RECORD_RELA},
    [SYN_PLT] = {".plt", SHT_PROGBITS, RX, .align = 16, .entry_size = 16},
    [SYN_PLT_SEC] = {".plt.sec", SHT_PROGBITS, RX, .align = 16, .entry_size = 16},
    [SYN_EH_FRAME_HDR] = {".eh_frame_hdr", SHT_PROGBITS, R, .align = 4},
    [SYN_PLT_EH_FRAME] = {".eh_frame", SHT_PROGBITS, R, .align = 4},
    [SYN_EH_FRAME_END] = {".eh_frame", SHT_PROGBITS, R, .align = 4},
    [SYN_DYNAMIC] = {".dynamic", SHT_DYNAMIC, RW, .align = WORD, .record = RECORD_DYN},
    [SYN_GOT] = {".got", SHT_PROGBITS, RW, .align = WORD, .entry_size = WORD},
    [SYN_GOT_PLT] = {".got.plt", SHT_PROGBITS, RW, .align = WORD, .entry_size = WORD},
    [SYN_COPIES_RELRO] = {".data.rel.ro", SHT_PROGBITS, RW, .align = 1},
    [SYN_DYNBSS] = {".dynbss", SHT_NOBITS, RW, .align = 1},
    [SYN_COMMENT] = {".comment", SHT_PROGBITS, SHF_MERGE | SHF_STRINGS, .align = 1,
                     .entry_size = 1},
    // The Target has the real name and type.
    [SYN_ATTRIBUTES] = {".attributes", SHT_PROGBITS, 0, .align = 1},
    [SYN_GNU_STACK] = {".note.GNU-stack", SHT_PROGBITS, 0, .align = 1},
    [SYN_SYMTAB] = {".symtab", SHT_SYMTAB, 0, .align = WORD, .record = RECORD_SYM},
    [SYN_SYMTAB_SHNDX] = {".symtab_shndx", SHT_SYMTAB_SHNDX, 0, .align = 4, .entry_size = 4},
    [SYN_STRTAB] = {".strtab", SHT_STRTAB, 0, .align = 1},
};

SyntheticKind kind_of_synthetic(SyntheticSection synthetic, const ElfClass *class) {
  SyntheticKind kind = kinds[synthetic];
  kind.align = kind.align == WORD ? class->word : kind.align;
  kind.entry_size = kind.record               ? class->sizes[kind.record]
                    : kind.entry_size == WORD ? class->word
                                              : kind.entry_size;
  // .gnu.hash has entries of one size only in ELF32. In ELF64 its Bloom filter has wider words.
  if (synthetic == SYN_GNU_HASH && !is_elf64(class))
    kind.entry_size = class->word;
  if ((kind.type == SHT_RELA || kind.type == SHT_ANDROID_RELA) && !class->is_rela) {
    kind.name = format(".rel%s", kind.name + strlen(".rela"));
    kind.type = kind.type == SHT_RELA ? SHT_REL : SHT_ANDROID_REL;
  }
  return kind;
}
