# -z unique-symbol numbers local symbols, so that a tool that patches code can tell namesakes apart.
for name in a b; do
  echo "static int helper(void) { return 1; } int $name(void) { return helper(); }" | object $name
done
echo 'int a(void), b(void); int main(void) { return a() + b(); }' | object main
for option in -pie -Wl,--emit-relocs -r; do
  cc a.o b.o main.o $option -Wl,-z,unique-symbol -o out
  nm -n out > symbols
  same "$(awk '$3 ~ /^(helper.*|a|b)$/ { print $3 }' symbols | xargs)" 'helper.0 a helper.1 b'
done
cc out -o prog
exits 2 ./prog
cc a.o b.o main.o -Wl,-z,unique-symbol,-z,nounique-symbol -o prog
has ' helper$' nm prog
