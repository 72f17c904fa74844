# The stack is executable only if an object or an option asks.
echo 'int main(void) { return 0; }' | object main
echo '.section .note.GNU-stack,"x"' | as -o asks.o
echo nop | as -o silent.o
cc main.o silent.o -o prog
has 'GNU_STACK.* RW ' readelf -lW prog
cc main.o asks.o -o prog
has 'GNU_STACK.* RWE ' readelf -lW prog
cc main.o asks.o -Wl,-z,noexecstack,-z,stack-size=0x123000 -o prog
has 'GNU_STACK.* 0x123000 RW ' readelf -lW prog
cc main.o -Wl,-z,execstack -o prog
has 'GNU_STACK.* RWE ' readelf -lW prog

# The warnings about that and about writable code, and the options that make them errors.
quiet() { same "$(cc main.o -o prog "$@" 2>&1)" ''; }
refused 'error: prog has an executable stack, which asks.o asks for' cc main.o asks.o -Wl,--error-execstack -o prog
refused 'error: .* which -z execstack asks for' cc main.o -Wl,-z,execstack,--warn-execstack,--error-execstack -o prog
has 'warning: .* asks.o' echo "$(cc main.o asks.o -Wl,--warn-execstack-objects,--error-execstack,--no-error-execstack -o prog 2>&1)"
quiet asks.o
quiet asks.o -Wl,--no-warn-execstack,--error-execstack
quiet asks.o -Wl,-z,execstack,--warn-execstack-objects,--error-execstack
quiet asks.o -Wl,-z,noexecstack,--warn-execstack,--error-execstack
echo '.section .both,"awx"; .long 0' | assemble both
refused 'error: prog has a segment that is both writable and executable' cc main.o both.o -Wl,--error-rwx-segments -o prog
has 'warning: .* both writable' echo "$(cc main.o both.o -Wl,--warn-rwx-segments -o prog 2>&1)"
quiet -Wl,--error-rwx-segments
quiet both.o -Wl,--error-rwx-segments,--no-warn-rwx-segments
quiet both.o -Wl,--error-rwx-segments,--no-error-rwx-segments
