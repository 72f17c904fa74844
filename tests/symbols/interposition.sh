# Which of a program's symbols its libraries get to see.

# A variable does not take the place of a library's versioned function, nor the other way round.
echo 'V1 { global: *; };' > lib.map
echo 'int ticks(void) { return 3; } int depth = 4; int size(void) { return 5; }' | library low -Wl,--version-script=lib.map
echo 'int ticks(void), size(void); extern int depth; int sum(void) { return ticks() + depth + size(); }' | library high -L. -llow
for definition in 'int ticks = 9;' 'int ticks;' '__attribute__((common)) int ticks;'; do
  echo "$definition int depth(void) { return 0; } int size(void) { return 50; } int sum(void); int main(void) { return sum(); }" > main.c
  for flags in '-no-pie -fno-pic' -pie '-O2 -flto'; do
    read -ra options <<< "$flags"
    cc "${options[@]}" main.c -L. -lhigh -Wl,-rpath-link=. -o prog
    exits 57 ./prog
    cc "${options[@]}" -Wl,--no-as-needed -L. -llow -lhigh main.c -o prog
    exits 57 ./prog
  done
done

# A common symbol is large enough for a library that only another library loads.
echo 'int table[4096]; void fill(void) { for (int i = 0; i < 4096; i++) table[i] = 1; }' | library low -fcommon
echo 'void fill(void); void setup(void) { fill(); }' | library high -L. -llow
echo 'int table[1]; void setup(void); int main(void) { setup(); return table[0]; }' | object main -fcommon
cc main.o -Wl,--as-needed,-rpath-link=. -L. -lhigh -o prog
has ' 16384 OBJECT .* table$' readelf --dyn-syms -W prog
exits 1 ./prog

# The bounds of a section are defined for a library that asks, even if another has its own.
bounds='extern int __start_hooks[], __stop_hooks[];'
hook='__attribute__((used, section("hooks"))) static int'
echo "$bounds int total(void) { return __stop_hooks - __start_hooks; }" | library total
echo "$bounds $hook own; int count(void) { return __stop_hooks - __start_hooks; }" | library own
echo 'int total(void), count(void); int main(void) { return 10 * total() + count(); }' | object main
echo "$hook a, b;" | object hooks
cc main.o hooks.o -L. -lown -ltotal -Wl,--gc-sections -o prog
exits 21 ./prog
echo 'int total(void); int main(void) { return total(); }' | object main
refused 'undefined symbol: __start_hooks' cc main.o -L. -ltotal -o prog
refused 'undefined symbol: __start_hooks' cc main.o hooks.o -L. -ltotal -Wl,-z,start-stop-visibility=hidden

# A wrapper excuses a library's reference, and the original is still exported for it.
echo 'int retired(void); int rarely(void) { return retired(); } int often(void) { return 6; }' | library old
echo 'int __wrap_retired(void) { return 1; }' | library shim
echo 'int often(void); int main(void) { return often(); }' | object main
cc main.o -L. -lold -lshim -Wl,--wrap=retired -o prog
exits 6 ./prog
refused 'undefined symbol: .*retired' cc main.o -L. -lold -Wl,--wrap=retired -o prog

# A missing library excuses only the libraries that need it.
mkdir private
echo 'int dep(void) { return 0; }' | library dep
echo 'int dep(void); int low(void) { return dep(); }' | library low -L. -ldep
echo 'int low(void), dep(void); int high(void) { return low() + dep(); }' | library high -L. -llow
echo 'int typo(void); int other(void) { return typo(); }' | library other
mv libdep.so private
echo 'int high(void); int main(void) { return high(); }' | object main
cc main.o -L. -lhigh -o prog 2> messages
has 'cannot find libdep.so' cat messages
refused 'undefined symbol: typo' cc main.o -L. -Wl,--no-as-needed -lhigh -lother -o prog
lacks 'symbol: dep' cat errors
