# A copied variable keeps its value, its alignment, its aliases and its protection.
library x <<'EOF'
char odd[3] = "ab";
_Alignas(256) int aligned = 4;
int counter = 5;
extern int alias __attribute__((weak, alias("counter")));
const int constant = 6;
int read_alias(void) { return alias; }
EOF
cat > main.c <<'EOF'
extern char odd[3];
extern int aligned, counter, constant;
int read_alias(void);
int main(int argc, char **argv) {
  if (argc > 1) constant = 0;
  counter++;
  return odd[1] != 'b' || aligned != 4 || (long)&aligned % 256 || read_alias() != 6 || constant != 6;
}
EOF
for flags in '-fno-pie -no-pie' '-fpie -pie'; do
  read -ra flags <<< "$flags"
  cc "${flags[@]}" main.c -L. -lx -o prog
  ./prog
  [[ ${flags[0]} = -fno-pie || $TARGET = x86_64 ]] || continue
  same "$(readelf -r prog | grep -c COPY)" 4
  exits 139 ./prog write
done
refused nocopyreloc cc -fno-pie -no-pie main.c -L. -lx -Wl,-z,nocopyreloc

echo '__attribute__((visibility("protected"))) int mine = 1;' | library mine
echo 'extern int mine; int main(void) { return mine; }' | object main -fno-pie
refused 'main.o.*protected variable.*libmine.so' cc -no-pie main.o -L. -lmine
