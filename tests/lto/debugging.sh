# After LTO, gdb finds lines and variables in each file.
printf 'int total = 5;\n__attribute__((noinline)) int add(int amount) {\n  return total += amount;\n}\n' > add.c
printf 'int add(int);\nint main(int argc, char **argv) {\n  return add(argc + 1) != 7;\n}\n' > main.c
for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  lto_cc -fno-pie -no-pie -g add.c main.c -o prog
  debug prog 'break add' 'print total' backtrace > session
  has 'add \(amount=(amount@entry=)?2\) at .*add.c:3' cat session
  has '^.1 = 5' cat session
  has 'main .* at .*main.c:3' cat session
done
