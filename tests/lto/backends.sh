# The compiler is chosen by what is in the files, whatever the driver passes.
# Targets: x86_64
echo 'int from_gcc(void) { return 30; }' | object gcc -O2 -flto
echo 'int from_llvm(void) { return 12; }' | "$CLANG" -O2 -flto=thin -c -xc - -o llvm.o
echo 'int from_gcc(void), from_llvm(void); int main(void) { return from_gcc() + from_llvm(); }' | object main
for driver in cc 'cc -flto' 'cc -fno-lto' llvm_cc 'llvm_cc -flto'; do
  $driver main.o gcc.o llvm.o -o prog
  exits 42 ./prog
done

# An archive's index may know nothing of IR.
ar --target=elf64-x86-64 rcs libboth.a gcc.o llvm.o
cc main.o libboth.a -o prog
exits 42 ./prog

refused 'gcc.o holds IR from GCC [0-9.]+.*no compiler was found' env PATH=/nowhere "$WELD" -shared gcc.o
has 'install GCC [0-9]+ ' cat errors
refused 'true is not a GCC' weld -shared --lto-gcc true gcc.o

echo 'int from_old(void) { return 0; }' | "$(previous_gcc)" -O2 -flto -c -xc - -o old.o
refused "gcc.o holds IR from GCC .*, and old.o holds IR from GCC $("$(previous_gcc)" -dumpversion)" cc main.o gcc.o llvm.o old.o
archive old old.o
cc main.o gcc.o llvm.o libold.a -o prog
echo 'int from_old(void); int main(void) { return from_old(); }' | object main
cc -flto main.o old.o -o prog
./prog
