# Of several archives that define a name, the first after the reference supplies it. Only if none
# follows does an earlier one.
for n in 1 2 3; do
  echo "int which(void) { return $n; }" | object w$n
  archive w$n w$n.o
done
echo 'int which(void); int main(void) { return which(); }' | object main
cc libw1.a main.o libw2.a libw3.a -o prog
exits 2 ./prog
cc libw3.a libw1.a main.o -o prog
exits 3 ./prog

echo 'int which(void) { return 4; }' | library w4
cc main.o -L. -lw4 libw1.a -o prog
exits 4 ./prog
cc main.o libw1.a -L. -lw4 -o prog
exits 1 ./prog
