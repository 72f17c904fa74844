// The evidence for a link's processor is -EB, or else -m, or else the name that weld was started
// under, or else the first input that has a processor.
#include "elf/foreign.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/split_arguments.h"
#include "elf/input/search.h"
#include "elf/options.h"
#include "lto/ir.h"

// The names of cross linkers for other processors, such as arm-none-eabi-ld.
#define FOREIGN_NAMES                                                                              \
  "aarch64_be-* alpha-* arc-* arm-* armeb-* armv*-* avr-* hppa*-* loongarch*-* m68k-* mips*-* "    \
  "powerpc*-* ppc*-* s390*-* sh4-* sparc*-* xtensa*-* *x32-ld*"

typedef struct {
  const char *emulation;
  bool is_big_endian;
  StringList files;
} Evidence;

// Returns the option that a word names in full, or NULL.
static const Option *option_named(const char *word) {
  const char *name = word + strspn(word, "-");
  u64 size = strcspn(name, "=");
  EACH_OPTION(option, elf_dialect.options)
    for (const char *at = option->names; at && *at; at += strcspn(at, " "), at += *at == ' ')
      if (strncmp(at, name, size) == 0 && (at[size] == ' ' || !at[size]))
        return option;
  return NULL;
}

// Returns the format that the word at `position` chooses for later inputs, or NULL.
static const char *format_at(StringList words, u32 position) {
  const char *word = words.items[position];
  if (matches_one_of(word, "-b -format --format"))
    return position + 1 < words.count ? words.items[position + 1] : NULL;
  if (matches_one_of(word, "-format=* --format=*"))
    return strchr(word, '=') + 1;
  return matches_one_of(word, "-bbinary -bdefault -belf*") ? word + strlen("-b") : NULL;
}

// A file under `-b binary` is only data, though it may be a program for some other processor.
static Evidence gather_evidence(StringList words) {
  Evidence evidence = {0};
  bool is_binary = false;
  for (u32 i = 0; i < words.count; i++) {
    const char *word = words.items[i];
    if (*word != '-') {
      if (!is_binary)
        PUSH(&evidence.files, word);
      continue;
    }
    const Option *option = option_named(word);
    const char *input_format = format_at(words, i);
    if (input_format)
      is_binary = equal(input_format, "binary");
    if (equal(word, "-EB") || equal(word, "-EL"))
      evidence.is_big_endian = equal(word, "-EB");
    else if (equal(word, "-m") && i + 1 < words.count)
      evidence.emulation = words.items[++i];
    else if (!option && starts_with(word, "-m") && !strpbrk(word + 2, "-="))
      evidence.emulation = word + 2;
    else if (option && needs_argument(option) && !strchr(word, '='))
      i++;
  }
  return evidence;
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
  Evidence evidence = gather_evidence(list_words(argc, argv));
  if (evidence.is_big_endian)
    return "-EB";
  if (evidence.emulation)
    return target_of_emulation(evidence.emulation) ? NULL : format("-m %s", evidence.emulation);
  const char *program = base_name(argv[0]);
  return matches_one_of(program, FOREIGN_NAMES) ? program : find_foreign_file(evidence.files);
}
