# Under --sysroot, "=" and the absolute paths in the root's own scripts lead into that root.
mkdir -p root/lib
echo '.globl f; f: mov $60, %eax; mov $9, %edi; syscall' | assemble f
ar rcs root/lib/libreal.a f.o
echo 'GROUP(/lib/libreal.a)' > root/lib/libfront.so
echo '.globl _start; _start: jmp f' | assemble start
weld --sysroot=root start.o -L=/lib -lfront -o prog
exits 9 ./prog
