# The files that LLVM's options name are replayed with the rest.
# Targets: x86_64
echo 'int _start(void) { return 1; }' | "$CLANG" -O2 -g -flto -fPIC -xc -c - -o a.o
printf '_start:10:1\n 0: 10\n' > profile
has '^profile:' weld -shared a.o --lto-sample-profile=profile --lto-obj-path="$PWD/kept.o" \
  --reproduce=link.tar --dependency-file=-
rm profile kept.o
tar -xf link.tar
(cd link && weld @response.txt)
cmp a.out link/a.out
[ -e link/kept.o ]
[ ! -e kept.o ]
