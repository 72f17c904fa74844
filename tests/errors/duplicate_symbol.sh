# A duplicate names both files, unless it is allowed, and then the first wins.
for n in 1 2; do echo "int clash(int) { return $n; } int extra$n;" | g++ -c -xc++ - -o $n.o; done
archive x 2.o
echo 'int clash(int); extern int extra2; int main() { return clash(extra2); }' | g++ -c -xc++ - -o main.o
refused 'duplicate symbol: clash\(int\)' cc main.o 1.o libx.a
has 'defined in 1.o' cat errors
has 'defined in libx.a\(2.o\)' cat errors
cc main.o 1.o libx.a -Wl,--allow-multiple-definition -o prog
exits 1 ./prog
