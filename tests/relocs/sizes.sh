# sym@SIZE is the size of the definition that is in force at run time.
# Targets: x86_64 i386
assemble sizes <<'EOF'
.data; .globl sizes, replaced; .type sizes, @object; .size sizes, 16
sizes: .long missing@SIZE, replaced@SIZE + 1, own@SIZE; .long shared@SIZE
replaced: .fill 3; .size replaced, 3
.globl own; .hidden own; own: .fill 5; .size own, 5
.comm shared, 2; .hidden shared
EOF
echo '.comm shared, 9' | assemble larger
cc -shared sizes.o larger.o -o libsizes.so
object main <<'EOF'
#include <stdio.h>
char missing[40], replaced[20];
extern int sizes[4];
int main(void) { printf("%d %d %d %d", sizes[0], sizes[1], sizes[2], sizes[3]); }
EOF
cc main.o -L. -lsizes -o prog
same "$(./prog)" '40 21 5 9'

echo '.data; .globl size; .weak absent; size: .dc.a table@SIZE, absent@SIZE' | assemble size
echo 'extern long size[2]; int main(void) { return size[0] + size[1]; }' | object main
for kind in -pie -no-pie; do
  echo 'char table[7];' | library table
  cc $kind main.o size.o -L. -ltable -o prog
  echo 'char table[11];' | library table
  exits 11 ./prog
done

# A program's code is changed on loading only if the user allows that.
echo ".globl main; main: mov \$table@SIZE, %eax; ret" | assemble code
cc code.o -L. -ltable -o fixed
cc code.o -L. -ltable -z notext -o prog
lacks TEXTREL readelf -d fixed
echo 'char table[13];' | library table
exits 11 ./fixed
exits 13 ./prog
