# The strictest declaration of a symbol holds. Hidden ones are not exported, and protected ones are
# not interposed.
echo 'int open_f(void) { return 1; } int guarded(void) { return 2; } int secret(void) { return 4; }' | object definitions -fPIC
library x definitions.o <<'EOF'
int open_f(void);
__attribute__((visibility("protected"))) int guarded(void);
__attribute__((visibility("hidden"))) int secret(void);
int sum(void) { return open_f() + guarded() + secret(); }
EOF
same "$(exports libx.so)" "guarded open_f sum"
has ' t secret' nm libx.so
cc -xc - -L. -lx -o prog <<'EOF'
int open_f(void) { return 10; } int guarded(void) { return 20; } int secret(void) { return 40; }
int sum(void); int main(void) { return sum(); }
EOF
exits 16 ./prog

echo '__attribute__((visibility("hidden"))) int sum(void); int main(void) { return sum(); }' | object main
refused 'declared hidden.*libx.so' cc main.o -L. -Wl,--no-as-needed -lx
