# Validation keeps a call virtual where machine code may have another subclass, and only there.
# Targets: x86_64
# shellcheck source=tests/jobs/compare.bash
source "${tests:?}/jobs/compare.bash"
use_new_clang
cat > shape.h <<'EOF'
struct Shape { virtual int sides() = 0; };
struct Lonely { virtual int count(); };
Shape *circle();
EOF
cat > main.cc <<'EOF'
#include "shape.h"
struct Square : Shape { int sides() override { return 4; } };
int Lonely::count() { return 10; }
extern "C" __attribute__((noinline)) int sides_of(Shape *shape) { return shape->sides(); }
extern "C" __attribute__((noinline)) int count_of(Lonely *lonely) { return lonely->count(); }
int main(int argc, char **) {
  static Square square;
  static Lonely lonely;
  Lonely *volatile hidden = &lonely;
  return sides_of(argc > 1 ? &square : circle()) + count_of(hidden);
}
EOF
cat > circle.cc <<'EOF'
#include "shape.h"
struct Circle : Shape { int sides() override { return 1; } };
Shape *circle() { static Circle one; return &one; }
EOF
g++ -O2 -c circle.cc
g++ -O2 -c circle.cc -fno-rtti -o bare.o
g++ -O2 -shared -fPIC circle.cc -fno-rtti -o libbare.so
VALIDATE=-Wl,--lto-validate-all-vtables-have-type-infos
INDIRECT='(call|jmp) +\*'
link() { lto_cc main.o -Wl,--lto-whole-program-visibility,-u,count_of,-u,sides_of "$@" -lstdc++; }

for mode in llvm llvm-thin; do
  use_lto $mode
  lto_cc -fwhole-program-vtables -c main.cc
  link circle.o $VALIDATE -Wl,--no-lto-validate-all-vtables-have-type-infos -o prog
  exits 14 ./prog # The promise of whole-program visibility was false.
  link circle.o -Wl,--no-lto-whole-program-visibility -o prog
  exits 11 ./prog

  unchanged link circle.o $VALIDATE
  same "$(cat plain.said)" ''
  exits 11 ./warm.prog
  lacks "$INDIRECT" code_of count_of warm.prog
  link circle.o $VALIDATE -rdynamic -o prog
  has "$INDIRECT" code_of count_of prog
  link circle.o -Wl,--lto-CGO3 -rdynamic -o prog
  has "$INDIRECT" code_of count_of prog

  for bare in bare.o libbare.so; do
    unchanged link $bare $VALIDATE
    has "$bare defines _ZTV6Circle and no type information" cat warm.said
    exits 11 ./warm.prog
    has "$INDIRECT" code_of count_of warm.prog
  done
  unchanged link bare.o $VALIDATE -Wl,--lto-known-safe-vtables='_ZTV*Circle'
  lacks "$INDIRECT" code_of count_of warm.prog
done
refused 'starts with _ZTV' link bare.o -Wl,--lto-known-safe-vtables=Circle
