# What --defsym or a script uses survives LTO, and what they define overrides the IR's own.
echo 'int target(void) { return 7; } int replaced(void) { return 1; }' > target.c
echo 'int alias(void), replaced(void); int main(void) { return alias() + replaced(); }' > main.c
echo 'replaced = target;' > script
for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  lto_cc -ffunction-sections -Wl,--defsym=alias=target,--gc-sections script target.c main.c -o prog
  exits 14 ./prog
done
