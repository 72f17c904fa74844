// ELF's constants that mean the same on every processor, under the names that the specifications
// give them. psabi.h has each processor's own, and format.h explains the records that hold them.
//
// weld does not take them from the host's <elf.h>, because C libraries add and drop names from one
// release to the next. libdw's headers do include <elf.h>. A file that needs both includes this one
// first, since a compiler lets only a system header define a macro again.
//
// Unless a comment says otherwise, the source is the gABI's chapters 4 and 5. Names with GNU in
// them, and symbol versions, are from the "Linux Extensions to gABI" and the Linux Standard Base.
// Those with LLVM in them are from LLVM's "Extensions" page.
#pragma once

// The ELF header

// Indexes into e_ident, and the values there.
#define EI_MAG0 0
#define EI_MAG1 1
#define EI_MAG2 2
#define EI_MAG3 3
#define EI_CLASS 4
#define EI_DATA 5
#define EI_VERSION 6
#define EI_OSABI 7
#define EI_ABIVERSION 8
#define EI_NIDENT 16

#define ELFMAG0 0x7f
#define ELFMAG1 'E'
#define ELFMAG2 'L'
#define ELFMAG3 'F'
#define ELFMAG "\177ELF"
#define SELFMAG 4

#define ELFCLASS32 1
#define ELFCLASS64 2
#define ELFDATA2LSB 1
#define EV_CURRENT 1
#define ELFOSABI_NONE 0
#define ELFOSABI_GNU 3

// e_type
#define ET_REL 1
#define ET_EXEC 2
#define ET_DYN 3

// e_machine
#define EM_386 3
#define EM_ARM 40
#define EM_X86_64 62
#define EM_AARCH64 183
#define EM_RISCV 243

// e_phnum, when the real number is in section header 0.
#define PN_XNUM 0xffff

// Sections

// Indexes that stand for no section.
#define SHN_UNDEF 0
#define SHN_LORESERVE 0xff00
#define SHN_ABS 0xfff1
#define SHN_COMMON 0xfff2
#define SHN_XINDEX 0xffff

// sh_type
#define SHT_NULL 0
#define SHT_PROGBITS 1
#define SHT_SYMTAB 2
#define SHT_STRTAB 3
#define SHT_RELA 4
#define SHT_HASH 5
#define SHT_DYNAMIC 6
#define SHT_NOTE 7
#define SHT_NOBITS 8
#define SHT_REL 9
#define SHT_DYNSYM 11
#define SHT_INIT_ARRAY 14
#define SHT_FINI_ARRAY 15
#define SHT_PREINIT_ARRAY 16
#define SHT_GROUP 17
#define SHT_SYMTAB_SHNDX 18
#define SHT_RELR 19
#define SHT_CREL 0x40000014 // LLVM's number, until the gABI assigns one.
#define SHT_ANDROID_REL 0x60000001
#define SHT_ANDROID_RELA 0x60000002
#define SHT_LLVM_ADDRSIG 0x6fff4c03
#define SHT_LLVM_DEPENDENT_LIBRARIES 0x6fff4c04
#define SHT_LLVM_CALL_GRAPH_PROFILE 0x6fff4c09
#define SHT_ANDROID_RELR 0x6fffff00
#define SHT_GNU_SFRAME 0x6ffffff4
#define SHT_GNU_HASH 0x6ffffff6
#define SHT_GNU_verdef 0x6ffffffd
#define SHT_GNU_verneed 0x6ffffffe
#define SHT_GNU_versym 0x6fffffff

// sh_flags
#define SHF_WRITE 0x1
#define SHF_ALLOC 0x2
#define SHF_EXECINSTR 0x4
#define SHF_MERGE 0x10
#define SHF_STRINGS 0x20
#define SHF_INFO_LINK 0x40
#define SHF_LINK_ORDER 0x80
#define SHF_OS_NONCONFORMING 0x100
#define SHF_GROUP 0x200
#define SHF_TLS 0x400
#define SHF_COMPRESSED 0x800
#define SHF_GNU_RETAIN 0x200000
#define SHF_GNU_MBIND 0x1000000
#define SHF_MASKOS 0x0ff00000
#define SHF_EXCLUDE 0x80000000 // It is in the processors' range, but all of them agree on it.

// The first word of an SHT_GROUP section.
#define GRP_COMDAT 0x1

// ch_type
#define ELFCOMPRESS_ZLIB 1
#define ELFCOMPRESS_ZSTD 2

// Symbols

// st_info has the binding in its high half, and the type in its low half.
#define ELF64_ST_BIND(info) ((unsigned char)(info) >> 4)
#define ELF64_ST_TYPE(info) (0xf & (info))
#define ELF64_ST_INFO(binding, type) ((binding) << 4 | ELF64_ST_TYPE(type))

#define STB_LOCAL 0
#define STB_GLOBAL 1
#define STB_WEAK 2
#define STB_GNU_UNIQUE 10

#define STT_NOTYPE 0
#define STT_OBJECT 1
#define STT_FUNC 2
#define STT_SECTION 3
#define STT_FILE 4
#define STT_COMMON 5
#define STT_TLS 6
#define STT_GNU_IFUNC 10

// st_other has the visibility in its two low bits.
#define ELF64_ST_VISIBILITY(other) (0x3 & (other))

#define STV_DEFAULT 0
#define STV_INTERNAL 1
#define STV_HIDDEN 2
#define STV_PROTECTED 3

// Symbol versions

// The entries of .gnu.version.
#define VER_NDX_LOCAL 0
#define VER_NDX_GLOBAL 1
#define VERSYM_HIDDEN 0x8000

// vd_version and vn_version
#define VER_DEF_CURRENT 1
#define VER_NEED_CURRENT 1

// vd_flags and vna_flags
#define VER_FLG_BASE 0x1
#define VER_FLG_WEAK 0x2

// Segments

// p_type
#define PT_NULL 0
#define PT_LOAD 1
#define PT_DYNAMIC 2
#define PT_INTERP 3
#define PT_NOTE 4
#define PT_SHLIB 5
#define PT_PHDR 6
#define PT_TLS 7
#define PT_GNU_EH_FRAME 0x6474e550
#define PT_GNU_STACK 0x6474e551
#define PT_GNU_RELRO 0x6474e552
#define PT_GNU_PROPERTY 0x6474e553
#define PT_GNU_SFRAME 0x6474e554
#define PT_GNU_MBIND_LO 0x6474e555
#define PT_GNU_MBIND_NUM 4096 // How many types there are from PT_GNU_MBIND_LO on.

// p_flags
#define PF_X 0x1
#define PF_W 0x2
#define PF_R 0x4

// The dynamic section

// d_tag. The tags from 0x6ffffdf4 on are GNU's, or are Sun's and were adopted by GNU.
#define DT_NULL 0
#define DT_NEEDED 1
#define DT_PLTRELSZ 2
#define DT_PLTGOT 3
#define DT_HASH 4
#define DT_STRTAB 5
#define DT_SYMTAB 6
#define DT_RELA 7
#define DT_RELASZ 8
#define DT_RELAENT 9
#define DT_STRSZ 10
#define DT_SYMENT 11
#define DT_INIT 12
#define DT_FINI 13
#define DT_SONAME 14
#define DT_RPATH 15
#define DT_SYMBOLIC 16
#define DT_REL 17
#define DT_RELSZ 18
#define DT_RELENT 19
#define DT_PLTREL 20
#define DT_DEBUG 21
#define DT_TEXTREL 22
#define DT_JMPREL 23
#define DT_BIND_NOW 24
#define DT_INIT_ARRAY 25
#define DT_FINI_ARRAY 26
#define DT_INIT_ARRAYSZ 27
#define DT_FINI_ARRAYSZ 28
#define DT_RUNPATH 29
#define DT_FLAGS 30
#define DT_PREINIT_ARRAY 32
#define DT_PREINIT_ARRAYSZ 33
#define DT_RELRSZ 35
#define DT_RELR 36
#define DT_RELRENT 37
#define DT_GNU_FLAGS_1 0x6ffffdf4
#define DT_GNU_HASH 0x6ffffef5
#define DT_DEPAUDIT 0x6ffffefb
#define DT_AUDIT 0x6ffffefc
#define DT_VERSYM 0x6ffffff0
#define DT_RELACOUNT 0x6ffffff9
#define DT_RELCOUNT 0x6ffffffa
#define DT_FLAGS_1 0x6ffffffb
#define DT_VERDEF 0x6ffffffc
#define DT_VERDEFNUM 0x6ffffffd
#define DT_VERNEED 0x6ffffffe
#define DT_VERNEEDNUM 0x6fffffff
#define DT_AUXILIARY 0x7ffffffd
#define DT_FILTER 0x7fffffff

// Android's tags, from Bionic's <elf.h>. Those for RELR are older than the gABI's.
#define DT_ANDROID_REL 0x6000000f
#define DT_ANDROID_RELSZ 0x60000010
#define DT_ANDROID_RELA 0x60000011
#define DT_ANDROID_RELASZ 0x60000012
#define DT_ANDROID_RELR 0x6fffe000
#define DT_ANDROID_RELRSZ 0x6fffe001
#define DT_ANDROID_RELRENT 0x6fffe003

// The value of DT_FLAGS.
#define DF_ORIGIN 0x1
#define DF_SYMBOLIC 0x2
#define DF_TEXTREL 0x4
#define DF_BIND_NOW 0x8
#define DF_STATIC_TLS 0x10

// The value of DT_FLAGS_1, from Oracle's "Linker and Libraries Guide".
#define DF_1_NOW 0x1
#define DF_1_GLOBAL 0x2
#define DF_1_GROUP 0x4
#define DF_1_NODELETE 0x8
#define DF_1_LOADFLTR 0x10
#define DF_1_INITFIRST 0x20
#define DF_1_NOOPEN 0x40
#define DF_1_ORIGIN 0x80
#define DF_1_INTERPOSE 0x400
#define DF_1_NODEFLIB 0x800
#define DF_1_NODUMP 0x1000
#define DF_1_GLOBAUDIT 0x1000000
#define DF_1_PIE 0x8000000

// Notes

// n_type. The last is from systemd's "Package Metadata for Executable Files".
#define NT_GNU_BUILD_ID 3
#define NT_GNU_PROPERTY_TYPE_0 5
#define NT_ANDROID_TYPE_MEMTAG 4
#define NT_FDO_PACKAGING_METADATA 0xcafe1a7e

// The word in an NT_ANDROID_TYPE_MEMTAG note, from Bionic's <sys/elf_note.h>.
#define NT_MEMTAG_LEVEL_ASYNC 1
#define NT_MEMTAG_LEVEL_SYNC 2
#define NT_MEMTAG_HEAP 0x4
#define NT_MEMTAG_STACK 0x8

// pr_type. The range that a type is in says how the inputs' values are combined.
#define GNU_PROPERTY_STACK_SIZE 1
#define GNU_PROPERTY_NO_COPY_ON_PROTECTED 2
#define GNU_PROPERTY_MEMORY_SEAL 3 // Asks the loader to call mseal. Only an option sets it.
#define GNU_PROPERTY_UINT32_AND_LO 0xb0000000
#define GNU_PROPERTY_UINT32_AND_HI 0xb0007fff
#define GNU_PROPERTY_UINT32_OR_LO 0xb0008000
#define GNU_PROPERTY_UINT32_OR_HI 0xb000ffff

#define GNU_PROPERTY_1_NEEDED 0xb0008000
#define GNU_PROPERTY_1_NEEDED_INDIRECT_EXTERN_ACCESS 0x1U
