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
