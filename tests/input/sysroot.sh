# Under --sysroot, "=" and the absolute paths in the root's own scripts lead into that root.
mkdir -p root/lib
echo ".globl f; f: $(exit_code 9)" | assemble f
ar rcs root/lib/libreal.a f.o
echo 'GROUP(/lib/libreal.a)' > root/lib/libfront.so
echo ".globl _start; _start: $JUMP f" | assemble start
weld --sysroot=root start.o -L=/lib -lfront -o prog
exits 9 ./prog
