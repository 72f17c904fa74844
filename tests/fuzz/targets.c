// libFuzzer's targets, of which $FUZZ_TARGET names one. Most write their input to a file and link
// it, so that what a parser lets through is tried on the phases that trust it. They run in the
// folder that `seeds` has filled.
#include "harness.h"

#include "base/file.h"
#include "base/timing.h"
#include "elf/format.h"
#include "elf/input/file.h"
#include "elf/link.h"
#include "lto/cache/store.h"
#include "lto/container.h"
#include "lto/ir.h"
#include "lto/llvm/imports.h"
#include "lto/llvm/scan.h"
#include "lto/remarks.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static void save(const char *path, Bytes bytes) {
  int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
  if (fd < 0 || write_descriptor(fd, bytes) || close(fd))
    abort();
}

static ElfOptions parse(const char *arguments) {
  StringList words = split_string(format("weld %s", arguments), " ");
  return parse_elf_options((int)words.count, (char **)words.items);
}

static void link_with(Bytes input, const char *arguments) {
  save("input", input);
  ElfOptions options =
      parse(format("--threads=1 --padding-limit=1000000 -o /dev/null %s", arguments));
  start_timing();
  link_elf(&options);
}

// An input's size chooses among options, so that any file can be a seed as it is.
#define ONE_OF(number, ...)                                                                        \
  ((const char *[]){__VA_ARGS__})[(number) % COUNT_OF(((const char *[]){__VA_ARGS__}))]

static void try_object(Bytes input) {
  link_with(input, ONE_OF(input.size, "-shared input", "-r input"));
}

static void try_archive(Bytes input) {
  link_with(input, ONE_OF(input.size / 2, "-shared user.o input", "-shared --whole-archive input"));
}

static void try_library(Bytes input) {
  link_with(input, "user.o input --unresolved-symbols=ignore-in-object-files");
}

// The input takes the place of an object's .eh_frame.
static void try_frames(Bytes input) {
  Bytes host;
  if (read_file("host.o", &host))
    abort();
  Buffer file = {0};
  append(&file, host.data, host.size);
  append(&file, input.data, input.size);
  const ElfEhdr *header = (const ElfEhdr *)file.items;
  ElfShdr *sections = (ElfShdr *)(file.items + header->e_shoff);
  const char *names = (const char *)file.items + sections[header->e_shstrndx].sh_offset;
  for (ElfShdr *section = sections; section < sections + header->e_shnum; section++)
    if (equal(names + section->sh_name, ".eh_frame")) {
      section->sh_offset = host.size;
      section->sh_size = input.size;
    }
  link_with(bytes_in(file), "-shared --eh-frame-hdr --gc-sections --icf=all input");
}

static bool is_any_section(const void *context, const char *name) { return !*name; }

// All that weld reads of IR without the compiler's help.
// Imports each of the module's first globals by itself.
static void try_imports(Bytes input) {
  enum { MOST_IMPORTS = 32 };
  ModuleGraph graph = {0};
  SourceModule module = {input, .version = NEWEST_LAYOUT_VERSION};
  read_module_graph(&graph, module, (GuidSet){0});
  ImportLists lists = {0};
  for (u32 i = 0; i < min(graph.globals.count, MOST_IMPORTS); i++)
    PUSH(&lists, (GuidSet){&graph.globals.items[i].guid, 1});
  digest_imports(new_import_hasher(), module, lists, NEW_ARRAY(Key, MOST_IMPORTS));
}

static void try_ir(Bytes input) {
  set_section_lister(list_elf_sections);
  IrModule module = {.bytes = input};
  if (is_llvm_bitcode(input)) {
    scan_bitcode(input, false);
    try_imports(input);
    if (!read_llvm_module(input, &module))
      list_llvm_statics(&module);
    return;
  }
  ContainedSections sections = list_sections(input);
  EACH(section, sections)
    if (starts_with(section->name, GCC_IR_PREFIX) &&
        read_gcc_section(section->name + strlen(GCC_IR_PREFIX), section->bytes, &module))
      return;
  list_gcc_statics(&module);
  has_opaque_assembly(&module);
  may_use_section(&module, is_any_section, NULL);
  add_assembly_symbols(&module);
}

static void try_script(Bytes input) {
  bool lists_versions = input.size && input.data[0] == 'V';
  link_with(input, lists_versions
                       ? "-shared host.o --version-script=input"
                       : ONE_OF(input.size, "-T input bare.o", "-pie -T input bare.o --gc-sections",
                                "-r -T input bare.o", "bare.o input --print-memory-usage -M"));
}

// The options are not acted on: they could name any file as the output.
static void try_response_file(Bytes input) {
  save("input", input);
  parse("@input");
}

// Once as a damaged file, and once with the seal that lets it reach the code behind.
static void try_cache_entry(Bytes input) {
  Cache *cache = open_cache("cache");
  Key key = make_key("fuzz", (Bytes){0});
  ByteList parts;
  store_record(cache, key, input);
  load_entry(cache, key, &parts);
  save(format("%s/%s", cache->folder, spell_key(key)), input);
  load_entry(cache, key, &parts);
  Remarks remarks = list_remarks(input);
  EACH(remark, remarks)
    original_name(text_of(remark->subject));
  sift_llvm_remarks(&(Buffer){0}, input);
}

static void try_link(Bytes input) {
  u64 n = input.size;
  const char *kind =
      ONE_OF(n, "-shared", "-pie --unresolved-symbols=ignore-all", "-static --noinhibit-exec",
             "-shared -Bsymbolic -z pack-relative-relocs", "-r");
  const char *work = ONE_OF(
      n / 5, "--gc-sections -e 0 -u _Z1fv --why-live=*", "--icf=all -O2",
      "--icf=safe --emit-relocs", "--gdb-index", "--compress-debug-sections=zlib --build-id",
      "-M --cref", "--report=report.json", "--oformat=binary",
      "--fix-cortex-a53-843419 --fix-cortex-a53-835769 --fix-cortex-a8 --shuffle-sections=*=1");
  link_with(input, format("input --eh-frame-hdr %s %s", kind, work));
}

static Trial *chosen;

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  static const struct {
    const char *name;
    Trial *trial;
  } targets[] = {{"object", try_object},
                 {"archive", try_archive},
                 {"library", try_library},
                 {"frames", try_frames},
                 {"ir", try_ir},
                 {"script", try_script},
                 {"response", try_response_file},
                 {"cache", try_cache_entry},
                 {"link", try_link}};
  const char *name = getenv("FUZZ_TARGET");
  for (u32 i = 0; name && i < COUNT_OF(targets); i++)
    chosen = equal(targets[i].name, name) ? targets[i].trial : chosen;
  if (!chosen)
    abort();
  return 0;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size) {
  run_trial(chosen, (Bytes){data, size});
  return 0;
}
