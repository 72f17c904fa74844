# The demonstration works.
# Targets: x86_64 i386
has 'No call is left' "${tests:?}/../demo/run" "$BUILD"
