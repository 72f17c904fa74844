# Constants keep their own addresses, whatever is left of their names. Jump tables are still folded.
cat > keys.c <<'EOF'
static const char tag_a = 0, tag_b = 0;
static int zero(void) { return 0; }
static int (*const table_a[])(void) = {zero}, (*const table_b[])(void) = {zero};
const void *key(int n) { const void *volatile all[] = {&tag_a, &tag_b, table_a, table_b}; return all[n]; }
EOF
echo 'const void *key(int); int main(void) { return (key(0) == key(1)) + 2 * (key(2) == key(3)); }' | object main
for compiler in gcc "$CLANG"; do
  for model in -fno-pic -fPIC; do
    "$compiler" -O1 $model -ffunction-sections -fdata-sections -c keys.c
    strip --strip-unneeded keys.o
    for mode in safe all; do
      cc -no-pie main.o keys.o -Wl,--icf=$mode -o prog
      exits 0 ./prog
    done
  done
done

for name in one two; do
  echo "void sink(int); void $name(int n) { switch (n) {"
  for n in 0 1 2 3 4 5 6 7 8 9 10 11; do echo "case $n: sink($((n * n))); sink(n + $n);"; done
  echo '} }'
done | object switches -O2 -fno-ipa-icf -ffunction-sections -fdata-sections
echo 'void one(int), two(int); void sink(int n) {} int main(void) { one(1); two(2); }' | object main
cc main.o switches.o -Wl,--icf=all -o prog
same "$(address_of one prog)" "$(address_of two prog)"
./prog
