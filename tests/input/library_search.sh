# -l takes the first folder that has the library, prefers a shared one there, and passes over a
# Targets: x86_64
# file for another processor.
mkdir foreign first second
echo 'nop' | as --32 -o foreign/x.o
ar rcs foreign/libx.a foreign/x.o
echo 'int x(void) { return 1; }' | object x
ar rcs first/libx.a x.o
ar rcs second/libx.a x.o
echo 'int x(void) { return 2; }' | library x
cp libx.so second
echo 'int x(void); int main(void) { return x(); }' | object main

cc main.o -Lforeign -Lfirst -Lsecond -lx -o prog
exits 1 ./prog
cc main.o -Lsecond -lx -o prog
exits 2 ./prog
same "$(needed prog)" "libx.so libc.so.6"
cc main.o -Lsecond -Wl,-Bstatic -lx -Wl,-Bdynamic -o prog
exits 1 ./prog
cc main.o -Lsecond -l:libx.a -o prog
exits 1 ./prog
refused 'cannot find -lx .*foreign/libx.a is not for x86-64' cc main.o -Lforeign -lx
