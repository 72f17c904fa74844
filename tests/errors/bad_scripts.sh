# An error in a script gives its file, line and column.
echo ".globl _start; _start: $RETURN" | assemble a
check() { printf '%b' "$1" > script && refused "script:$2" weld a.o "${3:-}script"; }
check 'INPUT(a.o)\n  BOGUS(x)' "2:3: unknown linker script command 'BOGUS'"
check 'GROUP(a.o' "1:10: expected a file name or '\)', but the file ends"
check '/* open' '1:1: this comment is never closed'
check 'INPUT(none.o)' ' cannot find none.o'
check 'INPUT(script)' ' scripts nest more than'
check 'V1 {\n  a b;\n};' "2:5: expected ';', but found 'b;'" --version-script=
check 'V1 { a; } V0;' "1:13: expected ';' or an earlier version's name" --version-script=
check 'V1 { a; }; V1 { b; };' '1:15: version V1 is defined twice' --version-script=

echo ".globl _start, f; _start: f: $RETURN" | assemble wrapped
refused 'undefined symbol: __wrap_f' weld wrapped.o --wrap=f --defsym=g=f
