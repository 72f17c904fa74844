# Of a fat GCC object, the IR is used under GCC's plugin and the machine code otherwise.
echo 'int answer(void) { return 42; }' | object answer -O2 -flto -ffat-lto-objects
echo 'int answer(void); int main(void) { return answer(); }' | object main -O2 -flto -ffat-lto-objects
cc -O2 -flto main.o answer.o -o prog
exits 42 ./prog
lacks 'answer$' nm prog
for driver in 'cc -fno-lto' 'llvm_cc -flto'; do
  $driver main.o answer.o -o prog
  exits 42 ./prog
  has 'T answer' nm prog
  lacks 'lto_' readelf -SW prog
done

objcopy --redefine-sym answer=renamed main.o
objcopy --redefine-sym answer=renamed answer.o
cc main.o answer.o -o prog
exits 42 ./prog

# Code generation drops the call to isatty, and adds one to memset. That is no renaming.
object greet -O2 -flto -ffat-lto-objects <<'EOF'
int isatty(int);
char buffer[1 << 16];
int greet(int n) {
  for (int i = 0; i < n; i++) buffer[i] = 1;
  int sum = 0;
  for (int i = 0; i < 10; i++) sum += i;
  return sum == 45 ? buffer[0] : isatty(0);
}
EOF
echo 'int greet(int); int main(int n, char **v) { return greet(n); }' | object main -O2 -flto
cc -O2 -flto main.o greet.o -o prog
exits 1 ./prog
lacks 'T greet$' nm prog
