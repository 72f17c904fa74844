# A program exports what its libraries' own libraries use, wherever the loader would find those.
mkdir deep
echo 'int callback(void); int inner(void) { return callback(); }' | library inner
mv libinner.so deep
echo 'int inner(void); int outer(void) { return inner(); }' | object outer -fPIC
echo 'int outer(void); int callback(void) { return 7; } int main(void) { return outer(); }' | object main
cc -shared outer.o -Ldeep -linner -o libouter.so
for how in -Wl,-rpath-link,deep -Wl,-rpath,deep '-Ldeep -Wl,--as-needed -linner'; do
  read -ra how <<< "$how"
  cc main.o -L. -louter "${how[@]}" -o prog
  exits 7 env LD_LIBRARY_PATH=.:deep ./prog
  same "$(needed prog)" "libouter.so libc.so.6"
done
cc main.o -L. -louter -o prog 2> warnings
has 'warning: cannot find libinner.so, which ./libouter.so needs' cat warnings

cc -shared outer.o -Ldeep -linner -Wl,-rpath,'$ORIGIN/deep' -o libouter.so
cc main.o -L. -louter -o prog
exits 7 ./prog

echo 'int inner(void); int direct(void) { return inner(); }' | object direct
refused 'deep/libinner.so defines it, but is not on the command line' cc main.o direct.o -L. -louter
