# GCC's partitions and ThinLTO's modules each come back as an object, in a fixed order, and leave
# nothing behind.
for i in $(seq 12); do
  echo "int f$((i + 1))(int); static volatile int own = $i; __attribute__((noinline)) int f$i(int n) { return f$((i + 1))(n + own); }" > "f$i.c"
done
echo 'int f1(int); int f13(int n) { return n; } int main(void) { return f1(0); }' > main.c
mkdir tmp
for driver in 'cc -flto=2 -flto-partition=1to1' 'llvm_cc -flto=thin'; do
  $driver -O2 -c ./*.c
  TMPDIR=$PWD/tmp $driver -O2 ./*.o -o prog
  exits 78 ./prog
  same "$(ls -A tmp)" ""
  mv prog first
  $driver -O2 ./*.o -o prog
  cmp prog first
done
