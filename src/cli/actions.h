// The functions that the option table calls.
#pragma once

#include "cli/table.h"

// In the order of Severity, from REPORT_WARNING on.
#define SEVERITY_WORDS "warning error none"

typedef void Action(OptionState *state, const char *argument);

Action add_shuffle, add_symbols_or_run_path, choose_libraries, claim_lam_u48, clear_pie, end_group,
    end_library, exclude_archives, fix_843419, limit_jobs, make_group_library, name_plugin,
    pass_to_plugin, pop_state, print_map, push_state, refuse_late_run, require_symbol,
    reverse_sections, save_temporaries, separate_sections, set_build_id, set_cet_report, set_colour,
    set_common_page_size, set_image_base, set_input_format, set_interpreter, set_level,
    set_max_page_size, set_nmagic, set_omagic, set_package_metadata, set_packing, set_profile_sort,
    set_section_start, set_threads, set_unresolved, set_verbose, start_group, start_library,
    strip_debug, trace_more, use_no_cache, use_one_thread;
