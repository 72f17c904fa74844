// The fuzzer's build includes this first in each of weld's files. It gathers their variables in two
// sections, and hands what they take from the system to the harness, which can then undo it all.
#ifdef __clang__
#pragma clang section data = "weld_data" bss = "weld_zeros"
#endif
#define calloc trial_calloc
#define mmap trial_mmap
#define signal trial_signal
#define _exit trial_exit // NOLINT(bugprone-reserved-identifier)
