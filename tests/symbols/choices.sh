# On random objects, archives, libraries and groups, weld takes what GNU ld takes.
# Targets: x86_64
python3 "${tests:?}/symbols/choices.py" "$WELD" 0 8
