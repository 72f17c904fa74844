// Output files, in four parts: reusing the previous output, overwriting in place, the life of an
// OutputFile, which calls on the first two, and filling it in.
#include "base/output_file.h"

#include "base/arena.h"
#include "base/atomic.h"
#include "base/diagnostics.h"
#include "base/file.h"
#include "base/parallel.h"
#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/falloc.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

// --- Reusing the previous output -----------------------------------------------------------------
//
// Writing over the old file is safe only if nobody could tell it from a new one. It must have the
// owner, group and inode flags that a new file would get, and the kernel must show that nothing
// else can reach it:
//
// 1. The file has no other hard link.
// 2. The kernel grants a write lease on it, which means that no other process has it open, mapped
//    or running (see fcntl(2)).
// 3. Nothing holds a reference to its directory entry. A bind mount of the file does, and so does
//    an overlay that has looked the file up in one of its layers. The lease sees neither while they
//    are idle, and the mount table does not list the mounts of other namespaces.
//
// The file first gets the temporary name as a second link. Its own name is then removed while the
// lease is held, so that no process can open the file between the check and the reuse.

typedef struct {
  long magic;
  // The mode of fallocate after which no write needs more space. XFS must unshare reflinked blocks.
  int fallocate_mode;
} FileSystem;

// tests/output/reuse_by_file_system.sh tries each of these. On overlayfs a lease overlooks
// mappings, and btrfs cannot reserve the space for overwriting a file.
static const FileSystem safe_file_systems[] = {
    {EXT4_SUPER_MAGIC, 0}, {XFS_SUPER_MAGIC, FALLOC_FL_UNSHARE_RANGE}, {TMPFS_MAGIC, 0}};

static const FileSystem *find_file_system(const char *path) {
  struct statfs disk;
  if (statfs(path, &disk) != 0)
    return NULL;
  for (u32 i = 0; i < COUNT_OF(safe_file_systems); i++)
    if (safe_file_systems[i].magic == (long)disk.f_type)
      return &safe_file_systems[i];
  return NULL;
}

typedef struct {
  struct stat status;
  int flags; // The inode flags, which chattr sets.
} FileAttributes;

// Fails for a file with extended attributes, such as an ACL, since those are not compared.
static bool read_attributes(int fd, FileAttributes *attributes) {
  attributes->flags = 0;
  ioctl(fd, FS_IOC_GETFLAGS, &attributes->flags);
  return fstat(fd, &attributes->status) == 0 && flistxattr(fd, NULL, 0) <= 0;
}

// A new file's attributes depend on the folder, the mount and the umask. The reliable way to learn
// them is to create a file, read them, and remove it again.
static bool attributes_of_new_file(const char *path, mode_t mode, FileAttributes *attributes) {
  int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (fd < 0)
    return false;
  bool is_known = read_attributes(fd, attributes);
  close(fd);
  return unlink(path) == 0 && is_known;
}

static bool has_same_owner(const struct stat *a, const struct stat *b) {
  return a->st_dev == b->st_dev && a->st_uid == b->st_uid && a->st_gid == b->st_gid;
}

// Unlinks `path`, if it still names `inode`. Returns whether it was unlinked and nothing else held
// a reference to its directory entry.
//
// The kernel has no call for that question, but it can be observed. A referenced entry keeps its
// parent folder alive even after both are deleted, and inotify reports IN_DELETE_SELF only when the
// folder has really gone. So the name is moved into a new folder, both are deleted, and the event
// arrives at once exactly if the entry was unreferenced.
static bool unlink_if_unreferenced(const char *path, ino_t inode) {
  const char *folder = mkdtemp(format("%s", path_beside(path, ".weld.XXXXXX")));
  if (!folder)
    return false;
  const char *moved = format("%s/old", folder);
  // The descriptor is left open, because closing it soon after an event waits for a grace period in
  // the kernel.
  int events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
  struct stat status;
  bool is_unlinked = false;
  if (inotify_add_watch(events, folder, IN_DELETE_SELF) >= 0 && rename(path, moved) == 0) {
    // Another link may have just replaced the file.
    is_unlinked = lstat(moved, &status) == 0 && status.st_ino == inode && unlink(moved) == 0;
    if (!is_unlinked)
      rename(moved, path);
  }
  struct inotify_event event;
  bool is_gone = rmdir(folder) == 0 && read(events, &event, sizeof event) == sizeof event;
  return is_unlinked && is_gone;
}

// Unlinks `path` from a file that is open as `fd` under its temporary name. Returns whether nothing
// else can reach the file. If not, the caller must restore the name.
static bool unlink_if_exclusive(int fd, const char *path, ino_t inode) {
  signal(SIGIO, SIG_IGN); // Sent if another process opens the file during the lease.
  if (fcntl(fd, F_SETLEASE, F_WRLCK) != 0)
    return false;
  struct stat status;
  bool is_exclusive = unlink_if_unreferenced(path, inode) && fcntl(fd, F_GETLEASE) == F_WRLCK &&
                      fstat(fd, &status) == 0 && status.st_nlink == 1;
  fcntl(fd, F_SETLEASE, F_UNLCK);
  return is_exclusive;
}

// A file that is too long is cut only when it is closed, since the output may yet grow. A refusal
// then would come too late, so this tries the call now, with the size that the file has.
static bool can_truncate(int fd) {
  return ftruncate(fd, lseek(fd, 0, SEEK_END)) == 0 && lseek(fd, 0, SEEK_SET) == 0;
}

static int move_to_temporary(const char *path, const char *temporary, const FileAttributes *wanted,
                             const FileSystem *system, u64 size) {
  if (link(path, temporary) != 0)
    return -1;
  int fd = open(temporary, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  FileAttributes old;
  if (fd >= 0 && read_attributes(fd, &old) && has_same_owner(&old.status, &wanted->status) &&
      old.flags == wanted->flags && unlink_if_exclusive(fd, path, old.status.st_ino) &&
      reserve_space(fd, size, system->fallocate_mode) == 0 &&
      fchmod(fd, wanted->status.st_mode) == 0 && can_truncate(fd))
    return fd;
  close(fd);
  // Restores the old name. The call fails harmlessly if the name was never removed, or if a newer
  // output has taken it.
  (void)!link(temporary, path);
  unlink(temporary);
  return -1;
}

// Moves the file at `path` to `temporary`, in the same folder, reserves `size` bytes in it, and
// returns its descriptor. If anyone could tell it from a file newly created with `mode`, or if
// there is no space, returns -1 and leaves the file as it was.
static int reuse_file(const char *path, const char *temporary, mode_t mode, u64 size) {
  struct stat old;
  if (lstat(path, &old) != 0 || !S_ISREG(old.st_mode) || old.st_nlink != 1)
    return -1;
  const FileSystem *system = find_file_system(path);
  if (!system)
    return -1;
  sigset_t previous = hold_signals();
  FileAttributes wanted;
  // In a sticky folder, a link to someone else's file could not be removed again.
  bool is_alike =
      attributes_of_new_file(temporary, mode, &wanted) && has_same_owner(&old, &wanted.status);
  int fd = is_alike ? move_to_temporary(path, temporary, &wanted, system, size) : -1;
  release_signals(previous);
  return fd;
}

// --- Overwriting in place ------------------------------------------------------------------------

// Whether creating or renaming a file failed for a reason that overwriting in place avoids.
static bool forbids_replacing(int error) {
  return error == EBUSY || error == EXDEV || error == EACCES || error == EPERM || error == EROFS;
}

// The kernel refuses to overwrite a running program, but not a shared library that is in use. A
// write lease detects both.
static bool is_in_use(int fd) {
  signal(SIGIO, SIG_IGN); // Sent if another process opens the file during the lease.
  bool is_refused = fcntl(fd, F_SETLEASE, F_WRLCK) != 0 && errno == EAGAIN;
  fcntl(fd, F_SETLEASE, F_UNLCK);
  return is_refused;
}

// Only the file's owner can change its mode. A failure is ignored, as in GNU ld.
static void make_executable(int fd) {
  mode_t mask = umask(0);
  umask(mask);
  struct stat status;
  if (fstat(fd, &status) == 0)
    fchmod(fd, (status.st_mode | (0111 & ~mask)) & 0777);
}

// Space is reserved before the old contents are touched, so that a full disk spares them.
static int overwrite(int source, int fd) {
  off_t size = lseek(source, 0, SEEK_END);
  if (size < 0 || lseek(source, 0, SEEK_SET) != 0)
    return errno;
  int error = reserve_space(fd, size, 0);
  if (is_lack_of_space(error))
    return error;
  u8 block[1 << 14];
  for (ssize_t got; (got = read_fully(source, block, sizeof block));) {
    error = got < 0 ? errno : write_descriptor(fd, (Bytes){block, got});
    if (error)
      return error;
  }
  return TEMP_FAILURE_RETRY(ftruncate(fd, size)) == 0 ? 0 : errno;
}

// Gives the file at `path` all the contents of `source`. Returns 0 or an errno value. It uses only
// system calls, and so may run in a signal handler.
static int copy_in_place(int source, const char *path, bool is_program) {
  // With O_CREAT, the kernel applies fs.protected_regular to another user's file in a sticky
  // folder.
  int fd = TEMP_FAILURE_RETRY(open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  if (fd < 0)
    return errno;
  sigset_t previous = hold_signals();
  int error = is_program && is_in_use(fd) ? ETXTBSY : overwrite(source, fd);
  if (!error && is_program)
    make_executable(fd);
  if (close(fd) != 0 && !error)
    error = errno;
  release_signals(previous);
  return error;
}

// --- Opening, closing and publishing -------------------------------------------------------------

enum { SMALLEST_MAPPED_OUTPUT = 1 << 20 };

// The temporary files to remove if the link ends early. At most four exist at once: a program, its
// separate debug information, its import library, and the tar file of --reproduce.
static const char *_Atomic temporary_paths[4];

static void remove_temporaries(void) {
  for (u32 i = 0; i < COUNT_OF(temporary_paths); i++) {
    const char *path = temporary_paths[i];
    if (path)
      unlink(path);
  }
}

static void replace_temporary_path(const char *old, const char *new) {
  u32 i = 0;
  while (i < COUNT_OF(temporary_paths) - 1 && temporary_paths[i] != old)
    i++;
  temporary_paths[i] = new;
}

static void check_write(const char *path, int error) {
  if (error)
    fatal("cannot write %s: %s", path, strerror(error));
}

static const char *temporary_name(const char *path) {
  unsigned long long random = getpid();
  if (getrandom(&random, sizeof random, GRND_NONBLOCK) < 0)
    random = getpid();
  return path_beside(path, format(".weld-%016llx", random));
}

// `error` is the reason why no file could be created in the destination's folder.
static bool can_write_in_place(const char *destination, int error) {
  return forbids_replacing(error) && access(destination, W_OK) == 0;
}

// If the folder allows no new file, the output is built in an anonymous file in memory.
static int create_temporary(OutputFile *output, mode_t mode) {
  int flags = O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC;
  int fd = TEMP_FAILURE_RETRY(open(output->temporary, flags, mode)), error = errno;
  if (fd >= 0)
    return fd;
  if (!can_write_in_place(output->destination, error))
    check_write(output->path, error);
  replace_temporary_path(output->temporary, NULL);
  output->temporary = NULL;
  fd = memfd_create("output", MFD_CLOEXEC);
  check_write(output->path, fd < 0 ? errno : 0);
  return fd;
}

static u32 page_count(const OutputFile *output) { return divide_up(output->size, HUGE_PAGE); }

static u64 size_of_page(const OutputFile *output, u32 page) {
  return min(output->size - (u64)page * HUGE_PAGE, HUGE_PAGE);
}

static void advise_on_page(const OutputFile *output, u32 page, int advice) {
  if (output->mapped)
    madvise(output->data + (u64)page * HUGE_PAGE, size_of_page(output, page), advice);
}

static void map_output(OutputFile *output) {
  output->data = mmap(NULL, output->size, PROT_READ | PROT_WRITE, MAP_SHARED, output->fd, 0);
  output->mapped = output->data != MAP_FAILED;
  output->finished_sizes = NEW_ARRAY(u32, page_count(output));
  if (output->mapped)
    madvise(output->data, output->size, MADV_HUGEPAGE);
}

static void release_unfinished_page(void *context, u32 page) {
  const OutputFile *output = context;
  if (output->finished_sizes[page] < size_of_page(output, page))
    advise_on_page(output, page, MADV_DONTNEED);
}

// munmap alone would do all the work on one thread.
static void unmap_output(const OutputFile *output) {
  parallel_for(page_count(output), release_unfinished_page, (void *)output);
  munmap(output->data, output->size);
}

static void open_temporary(OutputFile *output) {
  bool is_large = output->size >= SMALLEST_MAPPED_OUTPUT;
  mode_t mode = output->kind == AS_PROGRAM ? 0777 : 0666;
  output->temporary = temporary_name(output->destination);
  replace_temporary_path(NULL, output->temporary);
  register_cleanup(remove_temporaries);
  output->fd = is_large && output->kind != AS_REPORT
                   ? reuse_file(output->destination, output->temporary, mode, output->size)
                   : -1;
  output->may_be_longer = output->fd >= 0;
  if (output->fd < 0) {
    output->fd = create_temporary(output, mode);
    int error = reserve_space(output->fd, output->size, 0);
    if (is_lack_of_space(error))
      check_write(output->path, error);
    // If the blocks cannot be reserved, the file is not mapped: a full disk would raise SIGBUS.
    if (error)
      return;
  }
  if (is_large)
    map_output(output);
}

static bool is_standard_output(const char *path, OutputFileKind kind) {
  return kind != AS_REPORT && equal(path, "-");
}

static int standard_output = STDOUT_FILENO;

void reserve_standard_output(const char *path) {
  if (!is_standard_output(path, AS_PROGRAM))
    return;
  standard_output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

static void open_stream(OutputFile *output) {
  if (is_standard_output(output->path, output->kind)) {
    fflush(stdout);
    output->path = "the standard output";
    output->fd = fcntl(standard_output, F_DUPFD_CLOEXEC, 0);
    check_write(output->path, output->fd < 0 ? errno : 0);
    return;
  }
  // A name such as /dev/stdout may lead to a build's log file, which must not be overwritten.
  int flags = O_WRONLY | O_CLOEXEC | (identify_file(output->path).inode ? O_APPEND : 0);
  output->fd = TEMP_FAILURE_RETRY(open(output->path, flags));
  check_write(output->path, output->fd < 0 ? errno : 0);
}

const char *destination_of(const char *path, OutputFileKind kind) {
  enum { MOST_LINKS = 40 };
  struct stat status;
  if (is_standard_output(path, kind) || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
    return NULL;
  char target[PATH_MAX];
  const char *end = path;
  ssize_t size;
  for (u32 i = 0; i < MOST_LINKS && (size = readlink(end, target, sizeof target)) > 0; i++) {
    // A link in /proc, such as the one behind /dev/stdout, stands for an open descriptor.
    if (starts_with(real_path(path_beside(end, ".")), "/proc/"))
      return NULL;
    end = path_beside(end, copy_text((Text){target, size}));
  }
  return kind == AS_REPORT ? end : path;
}

OutputFile open_output(const char *path, u64 size, OutputFileKind kind) {
  OutputFile output = {
      .size = size, .path = path, .destination = destination_of(path, kind), .kind = kind};
  signal(SIGXFSZ, SIG_IGN); // Exceeding the limit on file size then fails like any other write.

  if (output.destination)
    open_temporary(&output);
  else
    open_stream(&output);
  if (!output.mapped)
    output.data = allocate(size);
  return output;
}

static bool is_in_memory(const OutputFile *output) {
  return output->destination && !output->temporary;
}

void close_output(const OutputFile *output) {
  // While a writable mapping or descriptor remains, running the file fails with ETXTBSY.
  if (output->mapped)
    unmap_output(output);
  else
    check_write(output->path, write_descriptor(output->fd, (Bytes){output->data, output->size}));
  if (output->may_be_longer && TEMP_FAILURE_RETRY(ftruncate(output->fd, (off_t)output->size)) != 0)
    check_write(output->path, errno);
  if (!is_in_memory(output) && close(output->fd) != 0)
    check_write(output->path, errno);
}

int try_to_publish(const OutputFile *output) {
  if (!output->destination)
    return 0;
  if (is_in_memory(output))
    return copy_in_place(output->fd, output->destination, output->kind == AS_PROGRAM);
  if (TEMP_FAILURE_RETRY(rename(output->temporary, output->destination)) == 0)
    return 0;
  int source = forbids_replacing(errno) ? open(output->temporary, O_RDONLY | O_CLOEXEC) : -1;
  if (source < 0)
    return errno;
  int error = copy_in_place(source, output->destination, output->kind == AS_PROGRAM);
  close(source);
  unlink(output->temporary);
  return error;
}

void publish_output(const OutputFile *output) {
  check_write(output->path, try_to_publish(output));
  if (output->temporary)
    replace_temporary_path(output->temporary, NULL);
}

void commit_output(const OutputFile *output) {
  close_output(output);
  publish_output(output);
}

// --- Filling a file ------------------------------------------------------------------------------

typedef struct {
  const OutputFile *output;
  PageTask *task;
  void *context;
} PageFiller;

static void fill_page(void *context, u32 page) {
  const PageFiller *filler = context;
  u64 begin = (u64)page * HUGE_PAGE;
  advise_on_page(filler->output, page, POPULATE_WRITE);
  filler->task(filler->context, begin, begin + size_of_page(filler->output, page));
}

void fill_by_pages(const OutputFile *output, PageTask *task, void *context) {
  parallel_for(page_count(output), fill_page, &(PageFiller){output, task, context});
}

typedef struct {
  const OutputFile *output;
  u64 begin, end;
} FinishedRange;

// MADV_DONTNEED only unmaps a file's pages. They stay in the page cache, with their contents.
static void finish_part(void *context, u32 index) {
  const FinishedRange *range = context;
  const OutputFile *output = range->output;
  u32 page = range->begin / HUGE_PAGE + index;
  u64 start = (u64)page * HUGE_PAGE;
  u32 size = min(range->end, start + HUGE_PAGE) - max(range->begin, start);
  if (ATOMIC_ADD(&output->finished_sizes[page], size) + size == size_of_page(output, page))
    advise_on_page(output, page, MADV_DONTNEED);
}

void finish_range(const OutputFile *output, u64 begin, u64 end) {
  if (output->mapped && begin < end)
    parallel_for(divide_up(end, HUGE_PAGE) - begin / HUGE_PAGE, finish_part,
                 &(FinishedRange){output, begin, end});
}

typedef struct {
  const OutputFile *output;
  JoinedChunks chunks;
} ChunkWriter;

static void copy_page(void *context, u64 begin, u64 end) {
  const ChunkWriter *writer = context;
  copy_joined(&writer->chunks, writer->output->data, begin, end);
  finish_range(writer->output, begin, end);
}

static void fill_and_close(const OutputFile *output, ByteList chunks) {
  fill_by_pages(output, copy_page, &(ChunkWriter){output, locate_chunks(chunks)});
  close_output(output);
}

OutputFile write_chunks(const char *path, ByteList chunks, OutputFileKind kind) {
  OutputFile output = open_output(path, total_size(chunks), kind);
  fill_and_close(&output, chunks);
  return output;
}

// A chunk that is already at its offset needs no copying. One that is elsewhere in the file could
// be overwritten before it is read, so it is saved first.
static ByteList detach_chunks(const OutputFile *output, ByteList chunks) {
  ByteList detached = {0};
  u64 offset = 0;
  EACH(chunk, chunks) {
    u64 old_offset = (uintptr_t)chunk->data - (uintptr_t)output->data;
    const u8 *data = old_offset >= output->size ? chunk->data
                     : old_offset == offset     ? NULL
                                                : enlarge(chunk->data, chunk->size, chunk->size);
    PUSH(&detached, (Bytes){data, chunk->size});
    offset += chunk->size;
  }
  return detached;
}

void rewrite_output(OutputFile *output, ByteList chunks) {
  bool was_mapped = output->mapped;
  if (was_mapped) {
    chunks = detach_chunks(output, chunks);
    unmap_output(output);
  }
  output->may_be_longer |= output->destination && total_size(chunks) < output->size;
  output->size = total_size(chunks);
  if (was_mapped) {
    const FileSystem *system = output->temporary ? find_file_system(output->temporary) : NULL;
    check_write(output->path,
                reserve_space(output->fd, output->size, system ? system->fallocate_mode : 0));
    map_output(output);
    check_write(output->path, output->mapped ? 0 : errno);
  } else {
    output->data = allocate(output->size);
  }
  fill_and_close(output, chunks);
}

void write_whole_file(const char *path, Bytes contents) {
  OutputFile output = write_chunks(path, (ByteList){&contents, 1, 1}, AS_REPORT);
  publish_output(&output);
}

void write_file_or_print(const char *path, Bytes contents) {
  if (equal(path, "-")) {
    fflush(stdout);
    check_write("the standard output", write_descriptor(STDOUT_FILENO, contents));
  } else {
    write_whole_file(path, contents);
  }
}

void check_writable(const char *path) {
  struct stat status;
  const char *destination = destination_of(path, AS_REPORT);
  if (!destination && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
    check_write(path, EISDIR);
  int error = destination && access(path_beside(destination, "."), W_OK) != 0 ? errno : 0;
  if (error && !can_write_in_place(destination, error))
    check_write(path, error);
}
