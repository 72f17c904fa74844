# Random scripts give the addresses and bytes that they do under GNU ld.
python3 -B "${tests:?}/scripts/generate.py" "$WELD" 1 "${SCRIPTS:-60}"
