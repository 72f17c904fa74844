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

# An inline function, a constant and a variable each have one address, though machine code wins.
cat > unique.h <<'EOF'
inline int function() { return 1; }
inline const int constant = 2;
inline int variable = function() + 2, started;
inline int once = ++started;
const void *address(int);
int read();
EOF
echo 'const void *address(int n) { return n ? (const void *)function : &constant; }
  int read() { return variable; }' > ir.cc
echo 'int main() {
    variable = 40;
    return (address(1) == (const void *)function) + (address(0) == &constant) + read() + started; }' |
  g++ -std=c++17 -fno-threadsafe-statics -include unique.h -c -xc++ - -o native.o
for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  lto_cc -std=c++17 -fno-exceptions -fno-threadsafe-statics -include unique.h -c ir.cc
  lto_cc native.o ir.o -o prog
  exits 43 ./prog
done
