# Objects that -r has joined, in stages, link as their parts did, under weld and under GNU ld.
cat > shared.h <<'EOF'
#include <cstdio>
#include <string>
struct Guard { ~Guard() { puts("unwound"); } };
inline int count() { static int calls; Guard guard; return ++calls; }
extern thread_local int depth;
EOF
cat > a.cc <<'EOF'
#include "shared.h"
thread_local int depth = 1;
static struct First { First() { puts("first"); } } first;
__attribute__((visibility("hidden"))) void fail() { Guard guard; throw std::string(count(), 'x'); }
EOF
cat > b.cc <<'EOF'
#include "shared.h"
static struct Second { Second() { puts("second"); } } second;
void fail();
void middle() { Guard guard; depth += count(); fail(); }
EOF
cat > main.cc <<'EOF'
#include "shared.h"
void middle();
int main() { try { middle(); } catch (std::string &s) { printf("%s %d %d\n", s.c_str(), depth, count()); } }
EOF
for compiler in g++ "$CLANG"; do
  $compiler -g3 -O1 -ffunction-sections -fPIC -c a.cc b.cc main.cc
  g++ a.o b.o main.o -o expected
  weld -r a.o b.o -o ab.o
  weld -r -x ab.o main.o -o all.o
  same "$(readelf -gW all.o | grep -c 'COMDAT.*\[_Z.*5countvE5calls\]')" 1
  for link in 'g++ -fuse-ld=bfd' cxx 'cxx -Wl,--gc-sections'; do
    for objects in 'ab.o main.o' all.o; do
      # shellcheck disable=SC2086
      $link $objects -o prog
      same "$(./prog)" "$(./expected)"
    done
  done
  has 'Line 4 of "b.cc"' gdb -batch -nx -ex 'info line middle' prog
done

echo 'int common[4]; extern int weak __attribute__((weak)); int *get(void) { return &weak; }' | object c -fcommon -ffunction-sections
echo 'int common[8]; int unused(void) { return 0; }' | object d -fcommon -ffunction-sections
weld -r c.o d.o -u wanted -o out.o
has '0+20 C common' nm -S out.o
has 'w weak' nm out.o
has 'U wanted' nm out.o
well_formed out.o
weld -r -d --gc-sections -u get -u common c.o d.o -o out.o
has 'B common' nm out.o
lacks unused nm out.o
refused 'needs a symbol to start from' weld -r --gc-sections c.o
refused 'cannot be combined with -shared' weld -r -shared c.o

# GNU ld leaves relocations of no type where it drops an unwind record.
g++ -c a.cc b.cc main.cc
ld.bfd -r a.o b.o -o theirs.o
cxx theirs.o main.o -o prog
same "$(./prog)" "$(./expected)"
