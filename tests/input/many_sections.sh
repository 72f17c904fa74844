# An object may have more sections than 16 bits can number, and so may the output.
for prefix in .data.s own_; do
  seq 66000 | sed "s/.*/.section $prefix&,\"aw\"; .globl v&; v&: local&: .long &/" | assemble many
  echo 'extern int v1, v65300, v66000; int main(void) { return v1 + v65300 + v66000 != 131301; }' | object main
  cc main.o many.o -o prog
  ./prog
done
readelf -sW prog > symbols
index=$(awk '$8 == "local66000" { print $7 }' symbols)
has "\[$index\] own_66000 " readelf -SW prog
