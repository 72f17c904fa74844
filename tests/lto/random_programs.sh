# Programs that mix machine code and both compilers' IR print what they do without LTO.
count=5
[ "$TARGET" != x86_64 ] || count=10
python3 -B "${tests:?}/lto/programs.py" "$LD_DIR" 1 "${PROGRAMS:-$count}"
