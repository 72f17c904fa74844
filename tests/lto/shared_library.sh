# A library's exports survive and can be interposed, and what a version script hides is optimised.
cat > lib.c <<'EOF'
int hook(void), helper(void);
int api(void) { return hook() + helper(); }
EOF
echo 'int hook(void) { return 1; } int helper(void) { return 2; }' > more.c
echo 'V1 { global: api; hook; local: *; };' > map
echo 'int hook(void) { return 10; } int api(void); int main(void) { return api(); }' | object main
for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  lto_cc -fPIC -fsemantic-interposition -shared lib.c more.c -Wl,--version-script=map -o libx.so
  same "$(exports libx.so)" "api@@V1 hook@@V1"
  lacks '[Tt] helper' nm -D libx.so
  cc main.o -L. -lx -o prog
  exits 12 ./prog
done
