# Functions with the same code are folded only if they also catch the same things.
cat > main.cc <<'EOF'
struct A {};
struct B {};
__attribute__((noinline)) void raise(int n) { if (n) throw A(); }
template <class Caught, int> __attribute__((noinline)) int guard(int n) {
  try { raise(n); } catch (Caught &) { return 1; }
  return 0;
}
int main(int n, char **) {
  int caught = guard<A, 1>(n) + guard<A, 2>(n);
  try { guard<B, 1>(n); } catch (A &) { caught += 10; }
  return caught;
}
EOF
cxx -O1 -ffunction-sections main.cc -Wl,--icf=all,--gc-sections -o prog
exits 12 ./prog
same "$(nm prog | awk '/ [tTW] _Z5guard[^.]*$/ { print $1 }' | sort | uniq -c | awk '{ print $1 }' | sort | xargs)" '1 2'
