# C++ exceptions cross shared libraries in both directions, and work in static programs.
cat > lib.cc <<'EOF'
#include <stdexcept>
int cleanups;
struct Guard { ~Guard() { cleanups++; } };
void throws() { Guard guard; throw std::out_of_range("far"); }
void calls(void (*back)()) { Guard guard; back(); }
EOF
cat > main.cc <<'EOF'
#include <iostream>
extern int cleanups;
void throws(), calls(void (*)());
int main() {
  try { calls([] { throws(); }); } catch (const std::logic_error &error) { std::cout << error.what() << cleanups; }
}
EOF
g++ -O1 -fPIC -ffunction-sections -c lib.cc main.cc
cxx -shared lib.o -Wl,--gc-sections -o libx.so
for kind in -pie -no-pie; do
  cxx "$kind" main.o -L. -lx -o prog
  same "$(./prog)" far2
done
for kind in "${KINDS[@]:2}"; do
  cxx "$kind" main.o lib.o -Wl,--gc-sections -o prog
  same "$(./prog)" far2
done
