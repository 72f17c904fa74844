# -z rodynamic puts .dynamic in a read-only segment, where the loader can fill in no DT_DEBUG.
echo 'int seven = 7, *pointer = &seven;' | library seven -z rodynamic
echo 'extern int *pointer; int main(void) { return *pointer; }' | cc -xc - -L. -lseven -z rodynamic -o prog
for file in libseven.so prog; do
  has 'DYNAMIC .* R +0x' readelf -lW $file
  has '\.dynsym .*\.dynamic ' readelf -lW $file
  lacks DEBUG readelf -d $file
done
exits 7 ./prog
