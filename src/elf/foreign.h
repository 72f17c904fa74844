// Recognising a foreign link: one for a processor that weld does not support. Such a link may have
// options that weld does not know, so it must be recognised before the command line is parsed.
#pragma once

// Returns what shows that the link is foreign, such as "-m elf32ppc" or a file's path, or else
// NULL.
const char *find_foreign_processor(int argc, char **argv);
