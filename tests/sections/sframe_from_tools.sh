# weld merges the installed assembler's tables as GNU ld does, and GNU ld links the result of -r.
# Targets: x86_64 aarch64
# shellcheck source=tests/sections/sframe.bash
source "${tests:?}/sections/sframe.bash"
for name in a b; do
  cat > $name.cc <<EOF
extern "C" __attribute__((noinline)) inline int both() { return 1; }
extern "C" int $name() { volatile char large[70000]; large[0] = 1; return both(); }
EOF
done
g++ -fno-pie -Wa,--gsframe -c a.cc b.cc
functions() { readelf --sframe "$1" | sed -n 's/.*size = //p; s/^ *0[0-9a-f]* //p'; }

ld.bfd -e a a.o b.o -o theirs
functions theirs > expected
same "$(count bytes expected)" 3
weld -e a a.o b.o -o prog
same "$(functions prog)" "$(cat expected)"
has '^both ' table_of prog

weld -r a.o b.o -o both.o
ld.bfd -e a both.o -o theirs
same "$(functions theirs | sort)" "$(sort expected)"
