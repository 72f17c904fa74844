// The evidence for a link's processor is -EB, or else -m, or else the name that weld was started
// under, or else the first input that has a processor.
#include "elf/foreign.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/split_arguments.h"
#include "elf/input/search.h"
#include "elf/options.h"
#include "lto/ir.h"

// The names of cross linkers for other processors, such as avr-ld.
#define FOREIGN_NAMES                                                                              \
  "aarch64_be-* alpha-* arc-* armeb-* armv*eb-* avr-* hppa*-* loongarch*-* m68k-* mips*-* "        \
  "powerpc*-* ppc*-* s390*-* sh4-* sparc*-* xtensa*-* *x32-ld*"

typedef struct {
  const char *emulation;
  bool is_big_endian;
  bool is_binary; // `-b binary` is in effect.
  StringList files;
} Evidence;

// A file under `-b binary` is only data, though it may be a program for some other processor. An
// unknown option such as -mcpu=cortex-m4 reads as -m, but no emulation's name has its punctuation.
static void note_evidence(void *state, OptionUse use) {
  Evidence *evidence = state;
  const char *names = use.option->names;
  if (!use.spelling) {
    if (!evidence->is_binary)
      PUSH(&evidence->files, use.argument);
  } else if (equal(names, "b format")) {
    evidence->is_binary = equal(use.argument, "binary");
  } else if (equal(names, "EB") || equal(names, "EL")) {
    evidence->is_big_endian = equal(names, "EB");
  } else if (equal(names, "m") && !strpbrk(use.argument, "-=")) {
    evidence->emulation = use.argument;
  }
}

// Whether a file says which processor it is for. A script does not, and nor does a damaged file.
static bool names_a_processor(Bytes bytes) {
  IrModule module;
  return is_llvm_bitcode(bytes)
             ? !read_llvm_module(bytes, &module)
             : bytes_start_with(bytes, ELFMAG) && bytes.size >= sizeof(Elf32Ehdr);
}

// Only regular files are read here, because the link could not read a pipe for a second time.
static bool is_regular_file(const char *path) { return identify_file(path).inode; }

static const char *find_foreign_file(StringList paths) {
  EACH(path, paths) {
    Bytes bytes;
    if (is_regular_file(*path) && read_file(*path, &bytes) == 0 &&
        names_a_processor(first_member_or_self(*path, bytes)))
      return target_of_file(*path, bytes) ? NULL : *path;
  }
  return NULL;
}

// Compiler drivers write no response file that names another, so one level is enough.
static StringList list_words(int argc, char **argv) {
  StringList words = {0};
  for (int i = 1; i < argc; i++) {
    const char *path = argv[i] + 1;
    const char *text = *argv[i] == '@' && is_regular_file(path) ? try_read_text(path) : NULL;
    StringList inner = text ? split_arguments(text, path) : STRINGS(argv[i]);
    EACH(word, inner)
      PUSH(&words, *word);
  }
  return words;
}

const char *find_foreign_processor(int argc, char **argv) {
  Evidence evidence = {0};
  visit_arguments(&elf_dialect, list_words(argc, argv), note_evidence, &evidence);
  if (evidence.is_big_endian)
    return "-EB";
  if (evidence.emulation)
    return target_of_emulation(evidence.emulation) ? NULL : format("-m %s", evidence.emulation);
  const char *program = base_name(argv[0]);
  return matches_one_of(program, FOREIGN_NAMES) ? program : find_foreign_file(evidence.files);
}
