# An inline function's static variable is one object, whether IR or native code comes first.
echo 'inline int &counter() { static int n; return n; }' > counter.h
echo 'int native() { return ++counter(); }' | g++ -include counter.h -c -xc++ - -o native.o
echo 'int native(); int main() { ++counter(); native(); return ++counter(); }' > ir.cc
for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  lto_cc -include counter.h -c ir.cc
  lto_cc ir.o native.o -o prog
  exits 3 ./prog
  lto_cc native.o ir.o -o prog
  exits 3 ./prog
done
