# A text file stands for the inputs that it names, however an editor saved it.
# Targets: x86_64
mkdir 'lib dir'
echo 'int b(void); int a(void) { return b() + 1; }' | object a
echo 'int b(void) { return 6; }' | object b
ar rcs 'lib dir/liba.a' a.o
ar rcs 'lib dir/libb.a' b.o
echo 'int spare;' | library spare
echo 'int a(void); int main(void) { return a(); }' | object main
cat > script <<'EOF'
/* Two archives, and a library in case. */
OUTPUT_FORMAT("elf64-x86-64", elf64-x86-64, elf64-x86-64)
SEARCH_DIR("lib dir");
GROUP ( -lb, liba.a )
INPUT(AS_NEEDED(-lspare))
EOF
cp script 'lib dir/libplain.so'
{ printf '\xef\xbb\xbf'; sed 's/$/\r/' script | head -c -2; } > 'lib dir/libwindows.so'
for name in plain windows; do
  cc main.o -L. "lib dir/lib$name.so" -o prog
  exits 7 ./prog
  same "$(needed prog)" libc.so.6
done
