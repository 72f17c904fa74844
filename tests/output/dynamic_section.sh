# The loader's options reach the dynamic section, and work.
mkdir lib
cat > lib.c <<'EOF'
int puts(const char *);
void up(void) { puts("up"); }
void down(void) { puts("down"); }
EOF
cc -shared -fPIC lib.c -Wl,-soname,libx.so.1,-init,up,-fini,down,-z,nodelete,-z,now -o lib/libx.so.1
has 'FLAGS_1.*NOW NODELETE' readelf -d lib/libx.so.1
echo 'int main(void) { return 0; }' | object main
cc main.o -Wl,--no-as-needed lib/libx.so.1 -Wl,-rpath,/nowhere,-rpath,'$ORIGIN/lib',-rpath,/nowhere -o prog
# On RISC-V the C library calls neither.
if [ "$TARGET" = riscv64 ]; then ./prog; else same "$(./prog | xargs)" "up down"; fi
has 'RUNPATH.*\[/nowhere:.ORIGIN/lib\]' readelf -d prog
cc main.o -Wl,--disable-new-dtags,-rpath,/x -o prog
has '\(RPATH\).*\[/x\]' readelf -d prog
cc main.o -Wl,--disable-new-dtags,-z,now,-Bsymbolic -shared -o old.so
same "$(readelf -d old.so | grep -oE '\((BIND_NOW|SYMBOLIC|FLAGS)\)' | xargs)" '(SYMBOLIC) (BIND_NOW)'

echo 'int shared_name;' | library path -s -Wl,-rpath,shared_name
has 'RUNPATH.*\[shared_name\]' readelf -d libpath.so
same "$(strings libpath.so | count shared_name)" 1

same "$(readelf -d prog | grep -oE '\((PLT|JMP)\w+' | xargs)" '(PLTGOT (PLTRELSZ (PLTREL (JMPREL'
