# The options that say what may stay undefined.
echo 'int later(void); int main(void) { return later(); }' | object main
echo 'int later(void) { return 7; }' | library later
echo 'int absent(void); int f(void) { return absent(); }' | library needy
for option in --unresolved-symbols=ignore-all --unresolved-symbols=ignore-in-object-files --ignore-unresolved-symbol=later --warn-unresolved-symbols; do
  cc main.o -Wl,$option -o prog
  exits 7 preloading ./liblater.so ./prog
done
needy=(main.o -L. -llater '-Wl,--no-as-needed' -lneedy)
refused absent cc "${needy[@]}" -Wl,--unresolved-symbols=ignore-in-object-files
cc "${needy[@]}" -Wl,--unresolved-symbols=ignore-in-shared-libs
refused later cc -shared main.o -Wl,--unresolved-symbols=report-all
refused 'require-defined: undefined symbol: nothing' cc main.o -L. -llater -Wl,--require-defined=nothing
cc main.o -L. -llater -Wl,--require-defined=main

echo 'int later(void) __attribute__((weak)); int main(void) { return later ? later() : 1; }' | object weak
cc weak.o -o prog
exits 7 preloading ./liblater.so ./prog
cc weak.o -z nodynamic-undefined-weak -o prog
exits 1 preloading ./liblater.so ./prog

echo 'int outer;' | library outer -Wl,--no-as-needed -L. -llater
refused 'liblater.so defines it, but is not on the command line' cc main.o -L. -louter -Wl,--no-as-needed -louter
cc main.o -L. -Wl,--copy-dt-needed-entries -louter -o prog
has liblater.so needed prog
exits 7 ./prog
