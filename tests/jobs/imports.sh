# A ThinLTO job misses the cache when anything that it imports changes, and hits after other edits
# to the module that it imports from.
# Targets: x86_64
use_lto llvm-thin
echo 'int outside(const char *s) { return *s; } int other(const char *s) { return s[1]; }' | object outside
cat > main.c <<'EOF'
int first = 1, second = 2, room[9];
int imported(void *), nickname(int), apart(int);
int main(int argc, char **argv) { return imported(room) + nickname(argc) + apart(first++ + second++); }
EOF
cat > original.c <<'EOF'
int outside(const char *), other(const char *);
extern int first, second;
struct pair { int a[2]; int b; };
typedef int Count;
int table[4] = {1, 2, 3, 4};
__attribute__((noinline)) int apart(int n) { /* before */ return n * first - second; }
int imported(struct pair *pair) {
  *(Count *)pair = 77;
  return outside("text") + table[pair->b];
}
int twice(int n) { return n * 6; }
int thrice(int n) { return n * 10; }
int nickname(int) __attribute__((alias("twice")));
__attribute__((constructor)) void start(void) { outside((char *)start); }
__attribute__((noinline, used)) int last(void) { /* after */ return 0; }
EOF

# link_after EDIT links with the cache, and checks the result against a link without it.
link_after() {
  sed "$1" original.c > lib.c
  lto_cc "$debug" -c lib.c
  lto_cc main.o lib.o outside.o -Wl,--perf,--lto-cache=cache -o prog > work
  lto_cc main.o lib.o outside.o -o plain
  cmp prog plain
}
misses() {
  link_after "$1"
  has 'main.o: ran here, since what it imports' cat work
}
hits() {
  link_after "$1"
  has 'main.o: cached' cat work
}

for debug in -g0 -g; do
  rm -rf cache
  lto_cc $debug -c main.c
  link_after ''
  misses 's/= 77/= 78/'
  misses 's/"text"/"next"/'
  misses 's/int a\[2\]/int a[3]/'
  misses 's/^int outside(const char \*)/& __attribute__((cold))/'
  misses 's/typedef int/& __attribute__((may_alias))/'
  misses 's/3, 4}/3, 5}/'
  misses 's/n \* 6/n * 14/'
  misses 's/alias("twice")/alias("thrice")/'
  # LLVM reorders main.o's own variables to match, though no imported code uses them.
  misses 's/n \* first - second/n * second - first/'

  hits 's/n \* 10/n * 11/'
  hits 's|/\* before \*/|static volatile int probe; probe++;|'
  hits 's|/\* before \*/|other((char *)(long)n);|'
  hits 's|/\* after \*/|outside("more");|'
done
misses 's|/\* before \*/|\n|'
misses 's/pair \*pair) {/pair *both) {/; s/)pair =/)both =/; s/pair->/both->/'
hits 's|/\* after \*/|\n|'

# A new file at the start of the link gives every module another number.
echo 'int extra;' > extra.c
lto_cc -c extra.c
lto_cc extra.o main.o lib.o outside.o -Wl,--perf,--lto-cache=cache -o prog > work
has 'main.o: cached' cat work
has 'lib.o: cached' cat work

# In C++, the first description of a class that LLVM reads stands in for later ones. It reads some
# that it does not import. The functions of many types give the metadata an index.
echo 'int small(int), later(int); int main(int n, char **) { return small(n) + later(n); }' > main.cc
echo 'struct T; T *volatile to; int later(int n) { T *copy = to; return n + !!copy; }' > later.cc
{
  echo 'struct T { int a, b; }; int small(int n) { return 3 * n; } void call(T *) __attribute__((weak));'
  for type in T char short long float double unsigned bool wchar_t char16_t char32_t; do
    echo "int one($type *, T *t) { return t->a; } int two($type *, T *t) { return t->b; }"
  done
  echo 'int unused(T *t, void *p) { return EDIT; }'
} > first.cc
lto_cc -g -c main.cc later.cc
for edit in 0 '((T *)p)->a' '(call(t), 0)'; do
  lto_cc -g -c first.cc -DEDIT="$edit"
  lto_cc main.o first.o later.o -Wl,--lto-cache=cache -o prog
  lto_cc main.o first.o later.o -o plain
  cmp prog plain
done
