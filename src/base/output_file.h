// Writing the output, so that its name never shows a partial file and nothing that holds the
// previous output sees a change.
#pragma once

#include "base/arena.h"

typedef struct {
  u8 *data; // starts out with arbitrary contents: the caller writes every byte
  u64 size;
  const char *path;
  const char *temporary; // where it is until it is complete; NULL for a device or a pipe
  int fd;
  bool mapped, executable;
} OutputFile;

OutputFile open_output(const char *path, u64 size, bool executable);

// Puts the file under its name, ready to run.
void commit_output(const OutputFile *output);

// For the lesser outputs, such as reports.
void write_whole_file(const char *path, Bytes contents);

// The same, but "-" stands for the standard output.
void write_file_or_print(const char *path, Bytes contents);

// Ends the process now if writing would plainly fail later.
void check_writable(const char *path);
