# At -O2 a string may be the end of another, unless its alignment forbids that.
assemble strings <<'EOF'
.globl whole, tail, last, aligned, unlike
.section .rodata.str1.1,"aMS",%progbits,1
tail: .asciz "linker"
unlike: .asciz "blinked"
whole: .asciz "the linker"
last: .asciz "r"
.section .rodata.str1.4,"aMS",%progbits,1
.balign 4
aligned: .asciz "e linker"
EOF
cat > main.c <<'EOF'
#include <stdio.h>
extern const char whole[], tail[], last[], aligned[], unlike[];
int main(void) { printf("%s|%s|%s|%s|%s", whole, tail + 1, last, aligned, unlike); }
EOF
for level in 1 2; do
  cc -g main.c strings.o -Wl,-O$level -o prog
  same "$(./prog)" 'the linker|inker|r|e linker|blinked'
  same $(($(address_of aligned prog) % 4)) 0
  same $(($(address_of tail prog) - $(address_of whole prog) == 4)) $((level == 2))
  has 'int main\(void\)' gdb -batch -ex 'info functions ^main$' prog
done
