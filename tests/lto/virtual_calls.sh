# Control-flow integrity traps a bad call, and a class with one implementation is devirtualised.
echo 'struct Shape { virtual int sides() = 0; }; Shape *make(); void *other();' > shape.h
cat > shape.cc <<'EOF'
#include "shape.h"
struct Square : Shape { int sides() override { return 4; } };
struct Other { virtual int unrelated() { return 9; } };
__attribute__((noinline)) Shape *make() { static Square square; return &square; }
__attribute__((noinline)) void *other() { static Other other; return &other; }
EOF
cat > main.cc <<'EOF'
#include "shape.h"
int main(int argc, char **) { Shape *volatile shape = argc > 1 ? (Shape *)other() : make(); return shape->sides(); }
EOF
for mode in llvm llvm-thin; do
  use_lto $mode
  lto_cc -fvisibility=hidden -fsanitize=cfi-vcall -fno-sanitize-ignorelist shape.cc main.cc -lstdc++ -o prog
  exits 4 ./prog
  exits "$([[ $TARGET = aarch64 ]] && echo 133 || echo 132)" ./prog bad
  lto_cc -fwhole-program-vtables -Wl,--lto-whole-program-visibility shape.cc main.cc -lstdc++ -o prog
  exits 4 ./prog
  lacks '(call|jmp) +\*|\s(blr|br|jalr|jr)\s+\w+$' code_of main prog
done
