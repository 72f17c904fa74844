# An undefined symbol comes with its source line and, where there is one, a likely cause.
printf 'int quota(long);\nint report() {\n\n  return quota(1);\n}\n' > report.cc
echo 'int report(); int main() { return report(); }' > main.cc
for compiler in gcc "$CLANG"; do
  $compiler -g -ffunction-sections -c report.cc main.cc
  archive report report.o
  refused 'undefined symbol: quota\(long\)' cc main.o libreport.a
  has 'referenced by libreport.a\(report.o\):\(.text.*\), in report\(\) at .*report.cc:4$' cat errors
done
refused 'undefined symbol: _Z5quotal' cc main.o report.o -Wl,--no-demangle

cause() { refused "$1" cc main.o report.o "${@:2}"; }
echo 'int quota(long n) { return 0; }' | object c
archive c_only c.o
cause 'the C function quota, which libc_only.a\(c.o\) defines; declare it extern "C"' libc_only.a
echo 'int quota(int) { return 0; }' | g++ -c -xc++ - -o other.o
cause 'signature differs from that of quota\(int\), which other.o defines' other.o
echo '__attribute__((used)) static int quota(long) { return 0; }' > local.cc
g++ -g -c local.cc
cause 'local.o defines it at .*local.cc:1, but as a local symbol' local.o
echo 'int quota(long) { return 0; }' > quota.cc
cxx -shared -fPIC -fvisibility=hidden quota.cc -o hidden.so
cause 'hidden.so has it, but does not export it' -Wl,--no-as-needed ./hidden.so
mkdir lib
cxx -shared -fPIC quota.cc -o lib/libquota.so
cause 'lib/libquota.so defines it; add -lquota' -Llib

uses() { echo "void $1(void); int main(void) { $1(); }" | object user -w; }
uses quota
refused 'the C\+\+ function quota\(int\), which other.o defines; declare that extern "C"' cc user.o other.o
uses qouta
refused 'did you mean quota, which c.o defines\?' cc user.o c.o
uses cbrt
refused 'add -lm$' cc user.o
uses _RNvCs1234_7mycrate4work
refused 'undefined symbol: mycrate::work$' cc user.o
echo 'struct A { virtual void f(); }; int main() { A a; }' | g++ -c -xc++ - -o class.o
refused 'first virtual function' cxx class.o

printf '\nint twice(void) { return 0; }\nint variable = 1;\n' | tee one.c > two.c
refused 'defined in one.o at .*one.c:2' sh -c "gcc -g -c one.c two.c && exec $WELD one.o two.o"
has 'defined in two.o at .*two.c:3' cat errors
refused 'a program needs one' cc c.o
