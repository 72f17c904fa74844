// Files: reading and writing them, telling whether two paths are one file, and handling paths.
#pragma once

#include "base/types.h"

#include <errno.h>
#include <sys/types.h>
#include <unistd.h>

// Repeats a system call that a signal has interrupted. glibc has this macro, and musl does not.
#ifndef TEMP_FAILURE_RETRY
#define TEMP_FAILURE_RETRY(call)                                                                   \
  ({                                                                                               \
    long call_result;                                                                              \
    while ((call_result = (call)) == -1 && errno == EINTR)                                         \
      continue;                                                                                    \
    call_result;                                                                                   \
  })
#endif

// Makes a whole file readable in memory until the process ends, and keeps no descriptor open.
// Returns 0 or an errno value.
int read_file(const char *path, Bytes *contents);
int read_descriptor(int fd, Bytes *contents);

// Works like read(2), but returns less than `size` only at the end of the file.
ssize_t read_fully(int fd, void *data, u64 size);

// Writes all of the bytes. Returns 0 or an errno value.
int write_descriptor(int fd, Bytes bytes);

// Allocates disk blocks for a file's first `size` bytes, with fallocate's `mode`. Returns 0, or
// returns an errno value and leaves the file as it was. An error for which is_lack_of_space is
// false means only that the file system cannot reserve space, and writing may still succeed.
int reserve_space(int fd, u64 size, int mode);
bool is_lack_of_space(int error);

// Creates the missing folders on the way to the file `path`, and ignores failures.
void make_folders_for(const char *path, u32 mode);

// These are read_file and file_exists for the link's inputs, which --reproduce must record and
// --replay must redirect.
int read_input(const char *path, Bytes *contents);
bool input_exists(const char *path);

// Whether something other than a folder has this path.
bool file_exists(const char *path);

// A file's identity, which all of its names share. It is zero if the path is not a regular file.
typedef struct {
  u64 device, inode, size;
} FileIdentity;

FileIdentity identify_file(const char *path);

static inline bool is_same_file(FileIdentity a, FileIdentity b) {
  return a.inode && a.inode == b.inode && a.device == b.device;
}

// Returns a text file's contents as a string without any byte-order mark, or NULL if they are not
// text.
const char *bytes_as_string(Bytes contents);

// Reads a text file. Returns NULL if the file cannot be read or is not text.
const char *try_read_text(const char *path);

// Reads a text file that is an input of the link, or ends the process with an error. `what`
// describes the file in that error, such as "linker script".
const char *read_text_file(const char *path, const char *what);

// Records that one script or response file includes another. A few files that each include the next
// many times would take exponential time, so the link fails once too much text has been read
// repeatedly. Only the main thread may call this.
void count_inclusion(const char *path, const char *text);

// Returns the part of a path after its last slash.
const char *base_name(const char *path);

// Resolves `name` relative to the folder that holds `path`.
const char *path_beside(const char *path, const char *name);

// Returns the absolute path with no symbolic links, or `path` itself if there is no such file.
const char *real_path(const char *path);
