// The line that --version prints.
//
// Build tools decide from this line what a linker can do, and they know only the linkers that came
// before weld. So under another linker's name, weld starts the line as that linker does, with the
// version whose options it takes, and then says what it really is.
#pragma once

// `program` is the name that weld was started under, without its folder.
const char *version_line(const char *program);
