# Links to one output at the same time leave one of their results, whole.
# Targets: x86_64
mkdir out
for n in 1 2 3; do
  echo ".globl _start; _start: .fill ${n}000000, 1, $n" | assemble $n
  weld $n.o -o expected$n
done
for _ in $(seq 15); do
  links=()
  for n in 1 2 3; do
    weld $n.o -o out/prog &
    links+=($!)
  done
  for link in "${links[@]}"; do wait "$link"; done
  cmp -s out/prog expected1 || cmp -s out/prog expected2 || cmp out/prog expected3
  same "$(ls -A out)" prog
done
