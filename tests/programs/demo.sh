# The demonstration works.
# Targets: x86_64 i386
has 'no call is left' "${tests:?}/../demo/run" "$BUILD"
