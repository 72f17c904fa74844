# Whole kinds of symbol can be listed, and a library's name can serve as its version.
cat > lib.cc <<'EOF'
#include <cstdlib>
struct Shape { virtual ~Shape(); };
Shape::~Shape() {}
int variable;
void *operator new(std::size_t size) { return malloc(size); }
void function() {}
void *use() { function(); variable++; return new int; }
int main() {}
EOF
g++ -fPIC -c lib.cc
interposable() { cxx -shared lib.o "$1" -o lib.so && readelf -rW lib.so; }
has ' variable' interposable -Wl,--dynamic-list-data
lacks 'function|_Znw[mj]' interposable -Wl,--dynamic-list-data
has '_Znw[mj]' interposable -Wl,--dynamic-list-cpp-new
has _ZTI5Shape interposable -Wl,--dynamic-list-cpp-typeinfo
lacks ' variable' interposable -Wl,--dynamic-list-cpp-typeinfo

mkdir lists
echo '{ variable; };' > lists/names
cxx lib.o -Llists -Wl,--export-dynamic-symbol-list=names -o prog
has variable exports prog
lacks function exports prog

cxx -shared lib.o -Wl,--default-symver,-soname=libx.so.1 -o lib.so
has 'variable@@libx.so.1' exports lib.so
printf 'main\r\nvariable' > kept
cxx lib.o -Wl,--retain-symbols-file=kept -o prog
same "$(nm --defined-only prog | awk '{ print $3 }' | xargs)" 'main variable'
