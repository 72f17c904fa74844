# An undefined symbol is reported once, demangled, with the member and function that use it.
echo 'namespace ns { int missing(long); } int user() { return ns::missing(1) + ns::missing(2); }' | g++ -fPIC -c -xc++ - -o user.o
archive user user.o
echo 'int user(); int main() { return user(); }' | g++ -c -xc++ - -o main.o
refused 'undefined symbol: ns::missing\(long\)' cc main.o libuser.a -o prog
has 'referenced by libuser.a\(user.o\).*in user\(\)' cat errors
same "$(grep -c 'undefined symbol' errors)" 1
[ ! -e prog ]

cc -shared user.o -o libx.so
refused 'ns::missing' cc -shared user.o -Wl,-z,defs

seq 100 | sed "s/.*/$CALL f&/" | assemble many
refused '80 more errors' weld many.o
