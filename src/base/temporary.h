// Files that must not outlive the link, whether it ends by success, error or signal.
#pragma once

// Has `path` removed if the link fails or is interrupted. Call it from the main thread.
void register_temporary(const char *path);

// Takes `path` off the list, once it has been renamed or removed.
void forget_temporary(const char *path);

// Safe to call from a signal handler.
void remove_temporaries(void);
