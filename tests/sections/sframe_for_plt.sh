# An output with .sframe describes its PLT there too.
# Targets: x86_64 aarch64
# shellcheck source=tests/sections/sframe.bash
source "${tests:?}/sections/sframe.bash"
assemble calls <<< "$CALL one; $CALL two"
with_sframe a 3-pcrel f16
plt_of() { weld -shared a.o calls.o "$@" -o lib.so && table_of lib.so | grep plt | paste -sd ';'; }

if [ "$TARGET" = x86_64 ]; then
  same "$(plt_of)" '.plt 16 0:16 6:24;.plt+16 32 every-16 0:8 11:16'
  same "$(plt_of -z ibtplt -q)" '.plt 16 0:16 6:24;.plt+16 32 every-16 0:8 9:16;.plt.sec 32 0:8'
  has 'R_X86_64_PC64 .* \.plt\.sec \+ 0' readelf -rW lib.so
else
  same "$(plt_of)" '.plt 32 0:0 4:16;.plt+32 32 0:0'
  same "$(plt_of -z force-bti 2> warnings)" '.plt 32 0:0 8:16;.plt+32 48 0:0'
fi

weld -shared a.o calls.o --no-ld-generated-unwind-info -o lib.so
lists lib.so 3-pcrel f16
weld -shared calls.o -o lib.so
has '\.plt' readelf -SW lib.so
lacks 'sframe|eh_frame' readelf -SW lib.so
