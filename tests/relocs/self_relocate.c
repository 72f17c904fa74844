// Start-up code for a static PIE that has no C library. It applies the program's relocations, in
// any of their forms, and then calls `run`. A test supplies that, and a _start which calls `start`.
#include <link.h>

enum {
  TAG_RELRSZ = 35,
  TAG_RELR = 36,
  TAG_ANDROID_REL = 0x6000000f,
  TAG_ANDROID_RELA = 0x60000011,
  TAG_ANDROID_RELR = 0x6fffe000,
  TAG_ANDROID_RELRSZ = 0x6fffe001,
};

#ifdef __i386__
enum { HAS_ADDENDS = 0, RELATIVE = R_386_RELATIVE };
#elif defined __x86_64__
enum { HAS_ADDENDS = 1, RELATIVE = R_X86_64_RELATIVE };
#elif defined __aarch64__
enum { HAS_ADDENDS = 1, RELATIVE = R_AARCH64_RELATIVE };
#elif defined __arm__
enum { HAS_ADDENDS = 0, RELATIVE = R_ARM_RELATIVE };
#else
enum { HAS_ADDENDS = 1, RELATIVE = R_RISCV_RELATIVE };
#endif

typedef ElfW(Addr) Word;

#pragma GCC visibility push(hidden)
extern char image[] __asm__("__ehdr_start");
extern const ElfW(Dyn) dynamic[] __asm__("_DYNAMIC");
int run(void);
int start(void);

static Word value_of(long tag) {
  for (const ElfW(Dyn) *entry = dynamic; entry->d_tag; entry++)
    if (entry->d_tag == tag)
      return entry->d_un.d_val;
  return 0;
}

// A relocation that is not relative is taken for an ifunc's.
static void apply(Word offset, Word info, Word addend) {
  Word *place = (Word *)(image + offset);
  char *address = image + (HAS_ADDENDS ? addend : *place);
  *place = info == RELATIVE ? (Word)address : ((Word(*)(void))address)();
}

static void apply_table(Word offset, Word size) {
  const Word *entry = (const Word *)(image + offset), *end = entry + size / sizeof(Word);
  for (; entry < end; entry += 2 + HAS_ADDENDS)
    apply(entry[0], entry[1], HAS_ADDENDS ? entry[2] : 0);
}

static void apply_relr(Word offset, Word size) {
  const Word *entry = (const Word *)(image + offset), *end = entry + size / sizeof(Word);
  for (Word *place = 0; entry < end; entry++) {
    Word is_bitmap = *entry & 1, bits = is_bitmap ? *entry >> 1 : 1;
    place = is_bitmap ? place : (Word *)(image + *entry);
    for (Word i = 0; bits; i++, bits >>= 1)
      if (bits & 1)
        place[i] += (Word)image;
    place += is_bitmap ? 8 * sizeof(Word) - 1 : 1;
  }
}

static Word take(const unsigned char **bytes) {
  Word value = 0, shift = 0, byte;
  do {
    byte = *(*bytes)++;
    value |= (byte & 0x7f) << shift;
    shift += 7;
  } while (byte & 0x80);
  return byte & 0x40 && shift < 8 * sizeof(Word) ? value | ~(Word)0 << shift : value;
}

static void apply_android(Word table) {
  enum { BY_INFO = 1, BY_DELTA = 2, BY_ADDEND = 4, HAS_ADDEND = 8 };
  const unsigned char *bytes = (const unsigned char *)image + table + 4;
  Word left = take(&bytes), offset = take(&bytes), addend = 0;
  while (left) {
    Word size = take(&bytes), flags = take(&bytes);
    Word delta = flags & BY_DELTA ? take(&bytes) : 0, info = flags & BY_INFO ? take(&bytes) : 0;
    addend = flags & HAS_ADDEND ? addend + (flags & BY_ADDEND ? take(&bytes) : 0) : 0;
    for (left -= size; size; size--) {
      offset += flags & BY_DELTA ? delta : take(&bytes);
      info = flags & BY_INFO ? info : take(&bytes);
      addend += (flags & (HAS_ADDEND | BY_ADDEND)) == HAS_ADDEND ? take(&bytes) : 0;
      apply(offset, info, addend);
    }
  }
}

int start(void) {
  Word packed = value_of(HAS_ADDENDS ? TAG_ANDROID_RELA : TAG_ANDROID_REL);
  if (packed)
    apply_android(packed);
  apply_relr(value_of(TAG_RELR), value_of(TAG_RELRSZ));
  apply_relr(value_of(TAG_ANDROID_RELR), value_of(TAG_ANDROID_RELRSZ));
  apply_table(value_of(HAS_ADDENDS ? DT_RELA : DT_REL),
              value_of(HAS_ADDENDS ? DT_RELASZ : DT_RELSZ));
  apply_table(value_of(DT_JMPREL), value_of(DT_PLTRELSZ));
  return run();
}
