// The linker's side of the plugin ABI. It runs in a process of its own: see process.c.
#pragma once

#include "lto/plugin/request.h"

// Loads the plugin and has it compile. Returns the paths of the objects that it made, or exits
// with status 1 after printing why not.
StringList host_plugin(const LtoRequest *request, StringList options);

// Lets the plugin delete its files.
void dismiss_plugin(void);
