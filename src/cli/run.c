// weld --run. An installed folder has links to weld under the name of every linker. A build that
// runs a linker itself finds that folder on the PATH, and gcc and clang find it through
// COMPILER_PATH.
//
// rustc gets past both, by passing `cc` a -B for its own lld. So the folder also has a `cc`, which
// runs the real one with an earlier -B. Nothing is preloaded into the build's processes.
//
// The folder also catches links that weld cannot do, such as that of some firmware for another
// processor in the middle of a native build. The user asked for none of those in particular, so
// each goes to the linker that the build would have used without --run.
#include "cli/run.h"

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/subprocess.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SELF "/proc/self/exe"
#define RUN_VARIABLE "WELD_RUN"

// The way from the installed weld to its folder of links. The Makefile derives it from LIBEXECDIR.
#ifndef INSTALLED_LD_FOLDER
#define INSTALLED_LD_FOLDER "../libexec/weld"
#endif

static bool is_weld(const char *path) {
  return is_same_file(identify_file(path), identify_file(SELF));
}

// The folder is found from weld's own place, so that an installed tree can be moved.
const char *find_ld_folder(void) {
  const char *const places[] = {"libexec/weld", INSTALLED_LD_FOLDER};
  for (u32 i = 0; i < COUNT_OF(places); i++) {
    const char *folder = path_beside(real_path(SELF), places[i]);
    if (is_weld(format("%s/ld", folder)))
      return real_path(folder);
  }
  fatal("cannot find %s/ld; install weld with 'make install'",
        path_beside(real_path(SELF), INSTALLED_LD_FOLDER));
}

static const char *find_run_folder(void) { return format("%s/run", find_ld_folder()); }

static void put_first(const char *variable, const char *folder) {
  const char *rest = getenv(variable);
  setenv(variable, rest && *rest ? format("%s:%s", folder, rest) : folder, true);
}

static _Noreturn void run(char **command) {
  execvp(command[0], command);
  fatal("cannot run %s: %s", command[0], strerror(errno));
}

void run_with_weld(char **command) {
  const char *folder = find_run_folder();
  if (!command[0])
    fatal("--run needs a command");
  if (strchr(folder, ':'))
    fatal("--run cannot put %s on the PATH, since it has a colon", folder);
  put_first("PATH", folder);
  put_first("COMPILER_PATH", folder);
  setenv(RUN_VARIABLE, "1", true);
  run(command);
}

bool is_under_run(void) { return getenv(RUN_VARIABLE); }

static StringList folders_in(const char *variable) {
  const char *value = getenv(variable);
  return split_string(value ? value : "", ":");
}

static void remove_run_folder(const char *variable, StringList folders) {
  const char *rest = "";
  EACH(folder, folders)
    if (!is_weld(format("%s/cc", *folder)))
      rest = format("%s%s%s", rest, *rest ? ":" : "", *folder);
  if (*rest)
    setenv(variable, rest, true);
  else
    unsetenv(variable);
}

// The next `cc` may itself be a wrapper that looks for the next, so weld's own folder
// is taken off the PATH.
void run_compiler(char **arguments) {
  remove_run_folder("PATH", program_folders());
  StringList command = {0};
  PUSH(&command, "cc");
  PUSH(&command, format("-B%s/", find_run_folder()));
  do
    PUSH(&command, *++arguments);
  while (*arguments);
  run((char **)command.items);
}

// Finding the linker that the build would have used

static const char *find_other_linker(StringList folders, const char *name) {
  EACH(folder, folders) {
    const char *path = find_program(format("%s/%s", *folder, name));
    if (path && !is_weld(path))
      return path;
  }
  return NULL;
}

// GCC gives its linker the folders that it searches, in COMPILER_PATH. After those, a cross
// compiler such as arm-none-eabi-gcc looks on the PATH for a linker with its own prefix.
static const char *find_linker_of_gcc(const char *gcc, const char *name) {
  const char *path = find_other_linker(folders_in("COMPILER_PATH"), name);
  const char *suffix = strstr(gcc, "-gcc") ? strstr(gcc, "-gcc") : strstr(gcc, "-g++");
  if (path || !suffix)
    return path;
  return find_other_linker(program_folders(), format("%.*s-%s", (int)(suffix - gcc), gcc, name));
}

// Clang's choice depends on its --target, of which it tells the linker nothing. So if weld's parent
// is Clang, weld repeats its command line, less the -B from run_compiler, and asks it.
static const char *find_linker_of_clang(const char *name) {
  const char *parent = format("/proc/%d", getppid());
  Bytes words;
  if (!matches_one_of(base_name(real_path(format("%s/exe", parent))), "clang*") ||
      read_file(format("%s/cmdline", parent), &words) != 0 || !words.size)
    return NULL;
  const char *text = copy_text((Text){(const char *)words.data, words.size});
  Command question = {0};
  for (const char *word = text; word < text + words.size; word += strlen(word) + 1)
    if (!starts_with(word, "-B") || !is_weld(format("%s/cc", word + 2)))
      PUSH(&question.arguments, word);
  PUSH(&question.arguments, format("-print-prog-name=%s", name));
  const char *answer = ask_command(question);
  return answer && strchr(answer, '/') && !is_weld(answer) ? answer : NULL;
}

void run_usual_linker(char **arguments, const char *cause) {
  unsetenv(RUN_VARIABLE);
  remove_run_folder("PATH", program_folders());
  remove_run_folder("COMPILER_PATH", folders_in("COMPILER_PATH"));
  const char *name = base_name(arguments[0]), *gcc = getenv("COLLECT_GCC");
  const char *linker = gcc ? find_linker_of_gcc(base_name(gcc), name) : find_linker_of_clang(name);
  linker = linker ? linker : find_other_linker(program_folders(), name);
  if (!linker)
    fatal("%s is for a processor that weld does not support, and there is no other %s", cause,
          name);
  fprintf(stderr, "weld: %s is for a processor that weld does not support, so %s does this link\n",
          cause, linker);
  // A child of weld's own would outlive the exec.
  end_children();
  arguments[0] = (char *)linker;
  run(arguments);
}
