# After any run of edits, the program behaves as it does without LTO, and gdb finds the edited line.
# Targets: x86_64
python3 -B "${tests:?}/working_set/edits.py" "$LD_DIR" "${SEED:-1}" "${EDITS:-24}"
