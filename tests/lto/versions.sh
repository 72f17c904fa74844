# Symbol versions, version scripts and dynamic lists mean the same in IR.
cat > lib.c <<'EOF'
int old_f(void) { return 1; }
int new_f(void) { return 2; }
__asm__(".symver old_f, f@V1\n.symver new_f, f@@V2");
EOF
echo 'int listed(void) { return 3; } int unlisted(void) { return 4; }' > more.c
echo 'V1 { global: f; listed; local: *; }; V2 { global: f; } V1;' > versions
cat > main.c <<'EOF'
int f(void), old(void);
__asm__(".symver old, f@V1");
int main(void) { return 10 * old() + f(); }
EOF
echo '{ listed; };' > list
for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  lto_cc -shared -fPIC -Wl,--version-script=versions lib.c more.c -o libv.so
  same "$(exports libv.so)" 'f@@V2 f@V1 listed@@V1'
  if [ "$mode" = llvm ] && ! "$CLANG" -flto -fuse-ld=bfd main.c -L. -lv 2> errors && grep -q lto_discard errors; then
    skip_part 'with any linker, this LLVM fails on a reference to a version'
    continue
  fi
  lto_cc main.c more.c -Wl,--dynamic-list=list -L. -lv -o prog
  exits 12 ./prog
  same "$(exports prog)" listed
done
