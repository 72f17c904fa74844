# The commands that GNU ld has gained since 2.40, and its own default scripts.
assemble a <<'EOF'
.globl _start
_start: .zero 4
.data
.byte 1
.bss
.balign 64
.zero 24
EOF
cat > a.ld <<'EOF'
SECTIONS {
  .text 0x1000 : { *(.text) }
  .string : { ASCIZ "a\n\101\0b\q\\\400" }
  .version : { BYTE(0x3e) LINKER_VERSION; BYTE(0) }
  .data : { *(.data) }
  size = SIZEOF(NEXT_SECTION);
  align = ALIGNOF(NEXT_SECTION);
  .empty : { *(.none) }
  .bss : { *(.bss) }
}
EOF
weld -T a.ld a.o --enable-linker-version -o image
has '610a4100 62715c20 3000 ' readelf -x .string image
same "$(address_of size image) $(address_of align image)" '24 64'
lacks '>weld' readelf -p .version image
weld --enable-linker-version -T a.ld --disable-linker-version a.o -o image
has '>weld [0-9]' readelf -p .version image

echo 'int used(void); int main(void) { return used(); }' | object main
echo 'int helper(void); int used(void) { return helper(); }' | object used
echo 'int helper(void) { return 42; }' | object helper
echo 'int unused;' | object unused
for script in 'LIB(helper.o, unused.o used.o)' 'GROUP(LIB(unused.o helper.o) used.o)'; do
  echo "$script" > lib.ld
  cc main.o lib.ld -o prog
  exits 42 ./prog
  lacks unused nm prog
done

gnu_script() { ld.bfd --verbose "$@" | sed '1,/^=====/d; /^=====/,$d' > gnu.ld; }
gnu_script -r
weld -r -T gnu.ld used.o helper.o -o both.o
gnu_script -pie
cc -pie -Wl,-T,gnu.ld main.o both.o -o prog
exits 42 ./prog
gnu_script -shared
echo 'int used(void) { return 43; }' | library used -Wl,-T,gnu.ld,--fatal-warnings
has 'Entry point address: +0x0$' readelf -h libused.so
gnu_script
cc -no-pie -Wl,-T,gnu.ld main.o -L. -lused -o prog
exits 43 ./prog
