# A program is refused if its library needs something that it will not find.
echo 'int absent(void); int f(void) { return absent(); }' | library x
echo 'int f(void); int main(void) { return f(); }' | object main
refused 'undefined symbol: absent' cc main.o -L. -lx
has 'referenced by ./libx.so' cat errors
cc main.o -L. -lx -Wl,--allow-shlib-undefined
cc -shared main.o -L. -lx
refused absent cc -shared main.o -L. -lx -Wl,--no-allow-shlib-undefined

echo 'int absent(void) { return 3; }' | object hidden -fvisibility=hidden
refused 'hidden.o defines it, but it is hidden' cc main.o hidden.o -L. -lx

echo 'int absent(void) { return 4; }' | object open
archive open open.o
cc main.o libopen.a -L. -lx -o prog
exits 4 ./prog
