# What only i386 has: code that is not position-independent in a library, and GOT loads with and
# without a base register.
# Targets: i386
echo 'int value = 40; int two(void) { return 2; }' | library base
echo 'extern int value; int two(void); int sum(void) { return value + two(); }' | object sum -fno-pic
cc -shared sum.o -L. -lbase -z notext -o libsum.so
has 'R_386_PC32 .* two' readelf -rW libsum.so
echo 'int sum(void); int main(void) { return sum(); }' | object main
cc main.o -L. -lsum -o prog
exits 42 ./prog

cc -fno-pie -no-pie -fno-plt -xc - -xnone -L. -lbase -o prog <<< 'int two(void); int main(void) { return two(); }'
exits 2 ./prog
echo 'call *two@GOT' | assemble baseless
refused 'baseless.o.*needs the GOT at a fixed address' cc -shared baseless.o

echo 'int near(void) { return 3; }' | object near -fPIC
echo 'int near(void); int main(void) { return near(); }' | object main -fPIC -fno-plt
cc main.o near.o -o prog
exits 3 ./prog
has 'call .*<near>' code_of main prog

# Each way to load an offset from the thread pointer, with the variable here or in a library.
echo '__thread int theirs = 4;' | library theirs
assemble offsets <<'EOF'
.globl total; .type total, @function
total: push %ebx; call 1f; 1: pop %ebx; add $_GLOBAL_OFFSET_TABLE_ + (. - 1b), %ebx
  xor %edx, %edx
.irp x, mine, theirs
  mov %gs:0, %eax; sub \x@gottpoff(%ebx), %eax; add (%eax), %edx
  mov \x@gottpoff(%ebx), %ecx; neg %ecx; add %gs:(%ecx), %edx
  mov \x@gotntpoff(%ebx), %ecx; add %gs:(%ecx), %edx
  mov \x@indntpoff, %eax; add %gs:(%eax), %edx
  mov \x@indntpoff, %ecx; add %gs:(%ecx), %edx
  mov %gs:0, %ecx; add \x@indntpoff, %ecx; add (%ecx), %edx
.endr
  mov %edx, %eax; pop %ebx; ret
.section .tdata, "awT"; .long 0; mine: .long 3
EOF
echo 'int total(void); int main(void) { return total(); }' | object main
cc -shared offsets.o -L. -ltheirs -z notext -o liboffsets.so
for inputs in '-pie offsets.o' '-no-pie offsets.o' liboffsets.so; do
  read -ra words <<< "$inputs"
  cc main.o "${words[@]}" -L. -ltheirs -z notext -o prog
  exits 42 ./prog
done
echo '__thread int theirs = 4;' | object theirs
cc -pie main.o offsets.o theirs.o -z text -o prog
exits 42 ./prog

# 16-bit code runs where it was linked to, even in a boot loader whose other code moves.
echo ".code16; .globl _start; _start: mov \$greeting, %si; call bios; greeting:" | assemble boot
weld -pie -Ttext=0x7c00 --defsym=bios=0x7d06 boot.o -o prog
objcopy -O binary -j .text prog code
same "$(od -An -tx1 code | xargs)" 'be 06 7c e8 00 01'
