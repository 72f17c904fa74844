// The index of folders. It only narrows a search down: the caller still opens each file.
#include "base/folder_index.h"

#include "base/reproduce.h"
#include "base/sort.h"

#include <dirent.h>
#include <errno.h>

// Some file systems ignore case. A name with a slash is found by its first part.
static Text key_for(const char *name) {
  name += strspn(name, "/");
  char *key = copy_text((Text){name, strcspn(name, "/")});
  for (char *at = key; *at; at++)
    *at = (char)tolower((u8)*at);
  return text_of(key);
}

static void list_folder(FolderIndex *index, const char *path, u32 number) {
  DIR *folder = opendir(locate_input(*path ? path : "/"));
  if (!folder) {
    if (errno != ENOENT && errno != ENOTDIR)
      PUSH(&index->unlisted, number);
    return;
  }
  for (const struct dirent *entry; (entry = readdir(folder));) {
    IdList *holders = MAP_ITEM(&index->numbers, &index->holders, key_for(entry->d_name));
    PUSH(holders, number);
  }
  closedir(folder);
}

IdList folders_to_try(FolderIndex *index, StringList folders, StringList names) {
  enum { FREE_TRIES = 4096, FREE_TRIES_PER_FOLDER = 4 };
  IdList found = {0};
  index->tries += folders.count;
  if (!index->listed && index->tries <= FREE_TRIES + (u64)FREE_TRIES_PER_FOLDER * folders.count) {
    while (found.count < folders.count)
      PUSH(&found, found.count);
    return found;
  }
  for (; index->listed < folders.count; index->listed++)
    list_folder(index, folders.items[index->listed], index->listed);
  append_ids(&found, index->unlisted);
  EACH(name, names) {
    u32 number = map_get(&index->numbers, key_for(*name));
    append_ids(&found, number ? index->holders.items[number - 1] : (IdList){0});
  }
  sort_ids(&found);
  return found;
}
