# Each kind of executable runs, has the right headers, says who made it, and survives strip.
cat > main.c <<'EOF'
#include <stdio.h>
#include <string.h>
const char *words[] = {"hello", "world"};
_Thread_local int count = 2;
int main(void) { printf("%s %s %zu\n", words[0], words[1], strlen(words[0]) + count); }
EOF
declare -A types=([-pie]=DYN [-no-pie]=EXEC [-static]=EXEC [-static-pie]=DYN)
for kind in "${KINDS[@]}"; do
  cc "$kind" main.c -o prog
  same "$(./prog)" "hello world 7"
  has "Type: +${types[$kind]}" readelf -h prog
  if [[ $kind == -static* ]]; then lacks INTERP readelf -l prog; else has INTERP readelf -l prog; fi
  has 'weld [0-9]+\.[0-9]+' readelf -p .comment prog
  "$("$CLANG" -print-prog-name=llvm-strip)" prog -o by-llvm
  same "$(./by-llvm)" "hello world 7"
  strip prog
  same "$(./prog)" "hello world 7"
done

echo 'int main(void) { return (unsigned long)main >> 24; }' | object pinned -fPIE
cc -pie pinned.o -Wl,-Ttext-segment=0x10000000 -o prog
exits 16 ./prog
