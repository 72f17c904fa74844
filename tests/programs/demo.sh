# The demonstration works.
has 'no call is left' "${tests:?}/../demo/run" "$BUILD"
