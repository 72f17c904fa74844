// A file is reused only if the kernel shows that nothing else can reach it.
//
// - It has no other hard link.
// - The kernel grants a write lease on it, so no process has it open, mapped or running (fcntl(2)).
// - Nothing holds its directory entry. A bind mount of the file does, and so does an overlay that
//   has looked it up in one of its layers. The lease sees neither while they are idle, and the
//   mount table does not list those of other namespaces.
#include "base/reuse.h"

#include "base/arena.h"
#include "base/cleanup.h"
#include "base/file.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

typedef struct {
  long magic;
  int fallocate_mode; // that ensures that no later write needs more space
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
    if (safe_file_systems[i].magic == disk.f_type)
      return &safe_file_systems[i];
  return NULL;
}

typedef struct {
  struct stat status;
  int flags; // as chattr sets
} Attributes;

// Fails for a file with extended attributes, such as an ACL, since those are not compared.
static bool read_attributes(int fd, Attributes *attributes) {
  attributes->flags = 0;
  ioctl(fd, FS_IOC_GETFLAGS, &attributes->flags);
  return fstat(fd, &attributes->status) == 0 && flistxattr(fd, NULL, 0) <= 0;
}

// The folder, the mount and the umask all have a say, so the kernel is asked by example.
static bool attributes_of_new_file(const char *path, mode_t mode, Attributes *attributes) {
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

// Removes a name of the file `inode`. Returns whether nothing held that directory entry.
//
// An entry that is held keeps its folder in being, even when both have been deleted, and inotify
// reports the folder's deletion only when it has really gone. So the name is first moved to a
// folder of its own.
static bool unlink_unheld(const char *path, ino_t inode) {
  const char *folder = mkdtemp(format("%s", path_beside(path, ".weld.XXXXXX")));
  if (!folder)
    return false;
  const char *moved = format("%s/old", folder);
  // This is left open: closing it soon after an event waits for a grace period in the kernel.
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

// Takes `path` from a file that is open by its other name. Returns whether `fd` alone reaches it.
static bool take_exclusively(int fd, const char *path, ino_t inode) {
  signal(SIGIO, SIG_IGN); // sent if someone opens the file during the lease
  if (fcntl(fd, F_SETLEASE, F_WRLCK) != 0)
    return false;
  struct stat status;
  bool is_exclusive = unlink_unheld(path, inode) && fcntl(fd, F_GETLEASE) == F_WRLCK &&
                      fstat(fd, &status) == 0 && status.st_nlink == 1;
  fcntl(fd, F_SETLEASE, F_UNLCK);
  return is_exclusive;
}

static int take_over(const char *path, const char *temporary, const Attributes *wanted,
                     const FileSystem *system, u64 size) {
  if (link(path, temporary) != 0)
    return -1;
  int fd = open(temporary, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  Attributes old;
  if (fd >= 0 && read_attributes(fd, &old) && has_same_owner(&old.status, &wanted->status) &&
      old.flags == wanted->flags && take_exclusively(fd, path, old.status.st_ino) &&
      reserve_space(fd, size, system->fallocate_mode) == 0 &&
      fchmod(fd, wanted->status.st_mode) == 0 && ftruncate(fd, (off_t)size) == 0)
    return fd;
  close(fd);
  // This fails if the file still has its name, or if a newer output has it.
  (void)!link(temporary, path);
  unlink(temporary);
  return -1;
}

int reuse_file(const char *path, const char *temporary, mode_t mode, u64 size) {
  struct stat old;
  if (lstat(path, &old) != 0 || !S_ISREG(old.st_mode) || old.st_nlink != 1)
    return -1;
  const FileSystem *system = find_file_system(path);
  if (!system)
    return -1;
  sigset_t usual = hold_signals();
  Attributes wanted;
  // In a sticky folder, a link to someone else's file could not be removed again.
  bool is_alike =
      attributes_of_new_file(temporary, mode, &wanted) && has_same_owner(&old, &wanted.status);
  int fd = is_alike ? take_over(path, temporary, &wanted, system, size) : -1;
  release_signals(usual);
  return fd;
}
