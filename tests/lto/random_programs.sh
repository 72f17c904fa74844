# Programs that mix machine code and both compilers' IR print what they do without LTO.
python3 -B "${tests:?}/lto/programs.py" "$LD_DIR" 1 "${PROGRAMS:-10}"
