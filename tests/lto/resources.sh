# LTO gives the same bytes each time, needs few descriptors, and leaves no files behind.
mkdir tmp
for i in $(seq 60); do echo "int f$i(void) { return $i; }" > "f$i.c"; done
echo 'int f60(void); int main(void) { return f60(); }' > main.c
echo 'int missing(void); int f60(void) { return missing(); }' > broken.c
for mode in gcc llvm-thin; do
  use_lto $mode
  lto_cc -c ./*.c
  (ulimit -n 40 && TMPDIR=$PWD/tmp lto_cc main.o f*.o -o first)
  exits 60 ./first
  lto_cc main.o f*.o -o second
  cmp first second
  TMPDIR=$PWD/tmp refused 'undefined symbol: missing' lto_cc main.o broken.o
  has 'broken.o' cat errors
  same "$(ls -A tmp)" ''
done
