# A hard link, an open descriptor and a running process all keep the old program, whether it is
# small, or large enough for weld to want to reuse its file.
cat > main.c <<'EOF'
#include <stdio.h>
const volatile char filler[SIZE] = {EDITION};
int main(int argc, char **argv) {
  if (argc > 1) { puts("started"); fflush(stdout); getchar(); }
  return filler[0];
}
EOF
for size in 10 3000000; do
  for n in 1 2; do gcc -DSIZE=$size -DEDITION=$n -c main.c -o $n.o; done
  cc 1.o -o expected

  cc 1.o -o prog
  ln -f prog other
  cc 2.o -o prog
  cmp other expected

  cc 1.o -o prog
  exec 7< prog
  cc 2.o -o prog 7<&-
  cmp - expected <&7
  exec 7<&-

  cc 1.o -o prog
  coproc ./prog wait
  running=$COPROC_PID
  read -r _ <&"${COPROC[0]}"
  cc 2.o -o prog
  echo >&"${COPROC[1]}"
  exits 1 wait "$running"
  exits 2 ./prog
done
