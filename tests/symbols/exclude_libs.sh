# --exclude-libs hides what archives define, whether that is machine code or IR.
echo 'int inner(void) { return 1; }' > inner.c
echo 'int inner(void); int outer(void) { return inner(); }' | object outer -fPIC
for flag in -fno-lto -flto; do
  gcc $flag -fPIC -c inner.c
  archive inner inner.o
  for name in ALL libinner.a other.a,libinner; do
    cc -shared outer.o libinner.a -Xlinker --exclude-libs=$name -o lib.so
    same "$(exports lib.so)" outer
  done
  cc -shared outer.o libinner.a -Wl,--exclude-libs=other.a -o lib.so
  same "$(exports lib.so)" 'inner outer'
done
