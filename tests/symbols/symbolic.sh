# -Bsymbolic and its relatives, and a dynamic list, choose what a program can interpose.
echo 'int f(void) { return 0; } int v; __attribute__((weak)) int weak_f(void) { return 0; } __attribute__((weak)) int weak_v;' | object own -fPIC
echo 'int f(void), weak_f(void); extern int v, weak_v; int sum(void) { return f() + v + weak_f() + weak_v; }' | object sum -fPIC
echo 'int f(void) { return 1; } int v = 2; int weak_f(void) { return 4; } int weak_v = 8; int sum(void); int main(void) { return sum(); }' | object main
echo '{ v; weak_f; };' > list
while read -r option interposed; do
  cc -shared own.o sum.o "-Wl,$option" -o libx.so
  cc main.o -L. -lx -o prog
  exits "$interposed" ./prog
done <<'EOF'
-Bno-symbolic 15
-Bsymbolic 0
-Bsymbolic-functions 10
-Bsymbolic-non-weak 12
-Bsymbolic-non-weak-functions 14
--dynamic-list=list 6
-Bsymbolic-functions,--dynamic-list=list 6
-Bsymbolic,--export-dynamic-symbol=f 1
EOF
