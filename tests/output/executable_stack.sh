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
