# An --as-needed library is needed only if it meets a strong reference that comes before it.
echo 'int a(void) { return 1; }' | library a
echo 'int b(void) { return 2; }' | library b
echo 'int b(void); int c(void) { return b(); }' | library under
echo 'int b(void); int d(void) { return b(); }' | library d -L. -lb
link() { cc -xc - -L. -Wl,--as-needed "$@" -o prog && needed prog; }

same "$(echo 'int a(void); int main(void) { return a(); }' | link -la -lb)" "liba.so libc.so.6"
same "$(echo 'int a(void) __attribute__((weak)); int main(void) { return a != 0; }' | link -la)" libc.so.6
./prog
same "$(echo 'int c(void); int main(void) { return c(); }' | link -lunder -lb)" "libunder.so libb.so libc.so.6"
exits 2 ./prog
same "$(echo 'int d(void); int main(void) { return d(); }' | link -ld -lb)" "libd.so libc.so.6"
same "$(echo 'int main(void) { return 0; }' | link -Wl,--no-as-needed -la -la)" "liba.so libc.so.6"
