# After any edit, a link from the cache equals one from an empty cache.
# Targets: x86_64
python3 -B "${tests:?}/jobs/edits.py" "$LD_DIR" 1 "${EDITS:-7}"
