// The boundaries between a link's phases: errors stop it there, and `--perf` times it there.
#pragma once

void start_timing_phases(void);

// Stops if the phase just run reported an error, and otherwise notes its cost under `name`.
void end_phase(const char *name);

void print_phase_times(void);
