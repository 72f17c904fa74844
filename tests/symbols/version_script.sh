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
