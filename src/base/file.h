// Reading and writing files.
#pragma once

#include "base/types.h"

#include <sys/types.h>

// Makes a whole file readable in memory until the process ends, and keeps no descriptor open.
// Returns 0 or an errno value.
int read_file(const char *path, Bytes *contents);
int read_descriptor(int fd, Bytes *contents);

// Like read, but it returns less than `size` only at the end of the file.
ssize_t read_fully(int fd, void *data, u64 size);

// Writes all of the bytes. Returns 0 or an errno value.
int write_descriptor(int fd, Bytes bytes);

// Allocates a file's first `size` bytes, with fallocate's `mode`. Returns 0, or else an errno value
// and leaves the file as it was. Any error but a lack of space means only that the system declines.
int reserve_space(int fd, u64 size, int mode);
bool is_lack_of_space(int error);

// Makes those that are missing above a file, as far as it can.
void make_folders_for(const char *path, u32 mode);

// The same for one of the link's inputs, which --reproduce must know of.
int read_input(const char *path, Bytes *contents);
bool input_exists(const char *path);

// Whether something other than a folder has this path.
bool file_exists(const char *path);

// A file's identity, which all its names share. It is zero if there is no such file.
typedef struct {
  u64 device, inode, size;
} FileIdentity;

FileIdentity identify_file(const char *path);

static inline bool is_same_file(FileIdentity a, FileIdentity b) {
  return a.inode && a.inode == b.inode && a.device == b.device;
}

// A text file's contents as a string, less any byte-order mark. NULL if they are not text.
const char *bytes_as_string(Bytes contents);

// The same, given a path. NULL if there is no such text.
const char *try_read_text(const char *path);

// The same for a file that the link cannot do without. `what` names its role in errors.
const char *read_text_file(const char *path, const char *what);

// For a script or a response file that another names. A few that each name the next many times
// would never end, so there is a limit to how much is read again. Only the main thread may call.
void count_inclusion(const char *path, const char *text);

// What follows the last slash.
const char *base_name(const char *path);

// `name`, taken as relative to the folder that holds `path`.
const char *path_beside(const char *path, const char *name);

// The absolute path with no symbolic links, or the same path if there is no such file.
const char *real_path(const char *path);
