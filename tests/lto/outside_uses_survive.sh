# Whatever something outside the IR uses is kept, and stays one object.
cat > ir.c <<'EOF'
int for_native = 1, for_library = 2;
int for_option(void) { return 0; }
int for_dlsym(void) { return 0; }
int for_nobody(void) { return 0; }
void native(void), in_library(void);
int main(void) { native(); in_library(); return for_native + for_library; }
EOF
echo 'extern int for_native; void native(void) { for_native = 10; }' | object native
echo 'extern int for_library; void in_library(void) { for_library = 20; }' | library x
archive native native.o
for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  lto_cc ir.c libnative.a -L. -lx -Wl,-u,for_option,--export-dynamic-symbol=for_dlsym -o prog
  exits 30 ./prog
  same "$(exports prog)" "for_dlsym for_library"
  has 'T for_option' nm prog
  lacks for_nobody nm prog
done
