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

# The IR's copy keeps a later one out, with all that only that one refers to.
echo 'void hook(); inline int checked() { CHECK; return 4; } int (*other())();' > checked.h
echo 'int (*other())() { return checked; }' | g++ -include checked.h '-DCHECK=hook()' -g3 -c -xc++ - -o native.o
echo 'int main() { return other() == checked ? other()() : 0; }' > ir.cc
for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  lto_cc -include checked.h -DCHECK= ir.cc native.o -o prog
  exits 4 ./prog
done
