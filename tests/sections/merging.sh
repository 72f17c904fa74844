# Equal strings and constants are stored once, and pointers into them still lead to the right byte.
for name in a b; do
  object $name -O2 <<EOF
#include <wchar.h>
const char *${name}_own = "only in $name", *${name}_text = "shared by both", *${name}_middle = "shared by both" + 7;
const char *${name}_long = "a string that is long enough to be aligned, and to span two words of the map of pieces" + 80;
const wchar_t *${name}_wide = L"wide text";
double ${name}_scale(double x) { return x * 1234.5678; }
EOF
done
# GCC aligns a long string to 8 bytes, or to 4 for Arm.
object main -DALIGNMENT="$([ "$TARGET" = armhf ] && echo 4 || echo 8)" <<'EOF'
#include <string.h>
#include <wchar.h>
extern const char *a_own, *b_own, *a_text, *b_text, *b_middle, *a_long, *b_long;
extern const wchar_t *a_wide, *b_wide;
double a_scale(double), b_scale(double);
int main(void) {
  return a_text != b_text || b_middle != a_text + 7 || a_long != b_long || strcmp(b_long, "pieces") ||
         (long)(b_long - 80) % ALIGNMENT || strcmp(a_own, "only in a") || strcmp(b_own, "only in b") ||
         a_wide != b_wide || wcscmp(b_wide, L"wide text") || (int)b_scale(1000) != 1234567;
}
EOF
cc main.o a.o b.o -o prog
./prog
constants_in() { python3 -c 'import struct, sys; print(sys.stdin.buffer.read().count(struct.pack("<d", 1234.5678)))' < "$1"; }
for file in a.o b.o; do same "$(constants_in $file)" 1; done
# For Arm, and in version 16 for AArch64, GCC does not mark the constant as mergeable.
if [[ $TARGET != aarch64 && $TARGET != armhf || $(readelf -SW a.o) == *.cst8* ]]; then same "$(constants_in prog)" 1; fi
same "$(readelf -p .comment prog | grep -c GCC)" "$(readelf -p .comment prog | grep -o 'GCC.*' | sort -u | wc -l)"
