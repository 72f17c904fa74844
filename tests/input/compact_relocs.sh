# An object with CREL links to the same bytes as one with RELA.
cat > main.cc <<'EOF'
#include <map>
#include <string>
int main() { std::map<std::string, int> m{{"a", 3}}; try { return m.at("b"); } catch (...) { return m["a"]; } }
EOF
clang-22 -g -c main.cc -o plain.o
clang-22 -g -c main.cc -Wa,--crel,--allow-experimental-crel -o compact.o
has crel readelf -SW compact.o
cxx plain.o -o plain
cxx compact.o -o compact
cmp plain compact
exits 3 ./compact
