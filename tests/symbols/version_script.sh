# A whole name beats a wildcard, a wildcard beats `*`, and C++ names match as they are written.
cat > lib.cc <<'EOF'
extern "C" { int api_old, api_new, api_private, stray; }
namespace ns { int f(int) { return 1; } int f(char) { return 2; } int g() { return 3; } }
EOF
cat > map <<'EOF'
# The first release
V1 { global: api_*; extern "C++" { "ns::f(int)"; }; local: *; api_private; };
V2 { api_new; extern "C++" { ns::g* }; /* and no more */ } V1;
EOF
expected="_ZN2ns1fEi@@V1 _ZN2ns1gEv@@V2 api_new@@V2 api_old@@V1"
cxx -shared -fPIC lib.cc -Wl,--version-script=map -o libx.so
same "$(exports libx.so)" "$expected"
has 'Parent 1: V1' readelf -V libx.so

{ printf '\xef\xbb\xbf'; sed 's/$/\r/' map; } > windows
cxx -shared -fPIC lib.cc -Wl,--version-script=windows -o libx.so
same "$(exports libx.so)" "$expected"

echo '{ global: stray; missing; local: *; };' > unnamed
cxx -shared -fPIC lib.cc -Wl,--version-script=unnamed -o libx.so
same "$(exports libx.so)" stray
refused 'unnamed: .*names missing' cxx -shared -fPIC lib.cc -Wl,--version-script=unnamed,--no-undefined-version

# Each version has a symbol of its name, which packagers' lists of symbols expect.
echo 'V1 { f; local: *; }; V2 { g; } V1;' > two
echo 'int f, g;' | library x -Wl,--version-script=two,--gc-sections
same "$(nm -D libx.so | awk '$2 == "A" { print $3 }' | sort | xargs)" 'V1 V2'
well_formed libx.so
echo 'V1 { *; };' > all
has ' A V2$' nm libx.so
echo 'int V1 = 7;' | library x -Wl,--version-script=all
echo 'extern int V1; int main(void) { return V1; }' | cc -xc - -xnone -L. -lx -o prog
exits 7 ./prog
echo 'int V1(void) { return 5; }' | library y
echo 'int V1(void); int f(void) { return V1(); }' | library x -L. -ly -Wl,--version-script=two,-z,defs
echo 'int f(void); int main(void) { return f(); }' | cc -xc - -xnone -L. -lx -o prog
exits 5 ./prog
echo 'V2 { h; };' > again
echo 'int h;' | library w -L. -Wl,--no-as-needed -lx -Wl,--version-script=again
has ' A V2' nm -D libw.so
