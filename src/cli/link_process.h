// What weld's process does around any format's link: options that only print something, --reproduce
// and --replay, choosing the number of threads, timing, and exiting.
#pragma once

#include "cli/common_options.h"

// Acts on --print-ld-dir and the options that manage the LTO cache. Returns whether there was any.
bool answer_common_questions(const CommonOptions *options);

// For --replay. It redirects the files that the plugin's options name.
void start_any_replay(CommonOptions *options);

// Call this just before the first input is read.
void begin_link(const CommonOptions *options);

// Threads cost more than a small link takes, so they are used only for larger ones.
// `input_size` is 0 until the inputs have been opened.
void scale_to_inputs(const CommonOptions *options, u32 input_count, u64 input_size);

_Noreturn void end_link(const CommonOptions *options, u64 input_size);
