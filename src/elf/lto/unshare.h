// Takes an object's COMDAT groups out of the contest with other files' copies, for the files of
// LTO's working set. lto/driver/working_files.c gives the reason.
#pragma once

#include "elf/input/file.h"
#include "lto/driver/driver.h"

// Returns a copy of the object's bytes in which the plan has been carried out, for each group where
// the program cannot tell.
Bytes unshare_comdats(const ElfFile *object, const ComdatPlan *plan, const Target *target);
