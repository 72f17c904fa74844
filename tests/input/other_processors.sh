# One weld links for every processor, by -m or by the first input, and does not mix them.
# Targets: x86_64
echo 'int f(void) { return 3; }' > f.c
echo 'int f(void); int main(void) { return f(); }' > main.c
for cpu in x86_64 aarch64 riscv64; do
  mkdir $cpu
  (cd $cpu && $cpu-linux-gnu-gcc -fPIC -c ../f.c ../main.c && ar rcs libf.a f.o && weld -shared f.o -o libf.so)
done
has AArch64 readelf -h aarch64/libf.so
has RISC-V readelf -h riscv64/libf.so
riscv64-linux-gnu-gcc -march=rv32imac -mabi=ilp32 -c f.c -o narrow.o
refused 'riscv64/f.o.* AArch64.* RISC-V 64' weld aarch64/main.o riscv64/f.o
refused 'narrow.o.* RISC-V 64.* RISC-V 32' weld riscv64/main.o narrow.o
refused 'x86_64/f.o.* AArch64.* x86-64' weld -m aarch64linux x86_64/f.o
aarch64-linux-gnu-gcc -flto -c f.c -o gcc.o
"$CLANG" --target=aarch64-linux-gnu -flto -c f.c -o llvm.o
for ir in gcc.o llvm.o; do refused "$ir.* RISC-V 64.*(AArch64|aarch64)" weld riscv64/main.o $ir; done

for cpu in aarch64 riscv64; do
  others=(-Lx86_64 "-L$([ $cpu = aarch64 ] && echo riscv64 || echo aarch64)")
  "$WELD" --run $cpu-linux-gnu-gcc $cpu/main.o "${others[@]}" -L$cpu -lf -o prog
  linked_by_weld prog
  LD_LIBRARY_PATH=$cpu exits 3 qemu-$cpu -L /usr/$cpu-linux-gnu prog
  "$WELD" --run "$CLANG" --target=$cpu-linux-gnu -static $cpu/main.o "${others[@]}" -L$cpu -lf -o prog
  linked_by_weld prog
  exits 3 qemu-$cpu prog
done
