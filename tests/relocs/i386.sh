# What only i386 has: code that is not position-independent in a library, and GOT loads with and
# without a base register.
# Targets: i386
echo 'int value = 40; int two(void) { return 2; }' | library base
echo 'extern int value; int two(void); int sum(void) { return value + two(); }' | object sum -fno-pic
cc -shared sum.o -L. -lbase -z notext -o libsum.so
has 'R_386_PC32 .* two' readelf -rW libsum.so
echo 'int sum(void); int main(void) { return sum(); }' | object main
cc main.o -L. -lsum -o prog
exits 42 ./prog

cc -fno-pie -no-pie -fno-plt -xc - -xnone -L. -lbase -o prog <<< 'int two(void); int main(void) { return two(); }'
exits 2 ./prog
echo 'call *two@GOT' | assemble baseless
refused 'baseless.o.*needs the GOT at a fixed address' cc -shared baseless.o

echo 'int near(void) { return 3; }' | object near -fPIC
echo 'int near(void); int main(void) { return near(); }' | object main -fPIC -fno-plt
cc main.o near.o -o prog
exits 3 ./prog
has 'call .*<near>' code_of main prog
