# An independent checker finds nothing wrong with a program or a library.
echo '_Thread_local int t; int v = 1; int f(void) { return t + v; }' | library x -Wl,--hash-style=both
echo 'extern int v; int f(void); int main(void) { return f() - v; }' > main.c
cc main.c -L. -lx -o pie
cc -fno-pie -no-pie main.c -L. -lx -Wl,-z,now -o fixed
for file in libx.so pie fixed; do well_formed $file; done
