// Writing output files, so that a failed link never leaves a partial file under the output's name,
// and a process that is using the previous output sees no change.
//
// Normally the output is built under a temporary name in the same folder, and renamed into place
// when it is complete. The rename is atomic, and a running copy of the old program keeps its inode.
// A large output is mapped, so that threads write straight into the page cache. A small one is
// built in memory and written with one call. There are three other cases:
//
// - Reuse. For a large output, the kernel spends much of the link freeing the old file's cached
//   pages and allocating new ones. So if weld can prove that nobody else can reach the old file, it
//   moves that file to the temporary name and writes over it. A link that fails after that point
//   leaves no output at all.
// - Overwriting in place. Some files cannot be renamed over: a mount point, or a file in a folder
//   that the user may not change. The finished output is then copied over the old contents.
// - Streams. A device, a pipe or a name such as /dev/stdout is simply written to. So is the
//   standard output, if the path of a program or an object is "-".
#pragma once

#include "base/chunks.h"

// If the path is a symbolic link, a program or an object replaces the link, as in GNU ld, but a
// report is written to the file that the link points to. Only a program is made executable.
typedef enum { AS_PROGRAM, AS_OBJECT, AS_REPORT } OutputFileKind;

typedef struct {
  u8 *data; // The initial contents are arbitrary, so the caller must write every byte.
  u64 size;
  const char *path;
  // The file's name until it is published. NULL for a stream, or if the folder allows no new file.
  const char *temporary;
  const char *destination; // The path to replace. NULL for a stream.
  int fd;
  OutputFileKind kind;
  bool mapped;
  bool may_be_longer;  // The file is cut to `size` when it is closed.
  u32 *finished_sizes; // For each huge page of a mapped file: see finish_range.
} OutputFile;

// If `path` is "-", keeps the standard output for that file. From then on, whatever weld or a child
// prints there goes to the standard error instead.
void reserve_standard_output(const char *path);

// This and the functions below end the process if the file cannot be written.
OutputFile open_output(const char *path, u64 size, OutputFileKind kind);

// Faulting pages in and unmapping them are much of the cost of a large output. So this loop gives
// each thread a huge page's range at a time, which it faults in with one call. Threads then do not
// wait for one another's locks, and what the kernel has just cleared is still in cache.
typedef void PageTask(void *context, u64 begin, u64 end);
void fill_by_pages(const OutputFile *output, PageTask *task, void *context);

// Says that some bytes are final. A huge page is unmapped once all its bytes are, so that the
// output adds little to the link's memory. Reading it later is allowed, and only costs a fault.
void finish_range(const OutputFile *output, u64 begin, u64 end);

// close_output finishes writing, which can still fail for lack of space. publish_output then gives
// the file its name. They are separate so that several files can be completed before any appears.
void close_output(const OutputFile *output);
void publish_output(const OutputFile *output);

// A form of publish_output that is safe in a signal handler. It returns 0 or an errno value, and
// never ends the process.
int try_to_publish(const OutputFile *output);

// Closes and publishes the file.
void commit_output(const OutputFile *output);

// Returns the path that writing to `path` would replace, or NULL if `path` is a stream.
const char *destination_of(const char *path, OutputFileKind kind);

// Opens, fills and closes a file. It is left for the caller to publish.
OutputFile write_chunks(const char *path, ByteList chunks, OutputFileKind kind);

// Gives an open file new contents, and closes it. The chunks may be parts of the old contents.
void rewrite_output(OutputFile *output, ByteList chunks);

// Writes a file whose contents are already in memory, such as a report.
void write_whole_file(const char *path, Bytes contents);

// Works like write_whole_file, but "-" stands for the standard output.
void write_file_or_print(const char *path, Bytes contents);

// Ends the process now if writing a report to `path` would plainly fail later.
void check_writable(const char *path);
