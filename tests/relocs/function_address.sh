# A function has one address in a program and its library, with lazy binding and without.
echo 'int f(void) { return 1; } void *seen(void) { return f; }' | library x
echo 'int f(void); void *seen(void); int main(void) { return f() + (seen() == f); }' > main.c
for flags in '-fno-pie -no-pie' '-fno-pie -no-pie -Wl,-z,now,--hash-style=sysv' '-fpie -pie'; do
  read -ra flags <<< "$flags"
  cc "${flags[@]}" main.c -L. -lx -o prog
  exits 2 ./prog
  has '<f@plt>' objdump -d prog
done

echo '__attribute__((visibility("protected"))) int f(void) { return 1; } void *seen(void) { return f; }' | library x
refused 'protected function.*libx.so' cc -fno-pie -no-pie main.c -L. -lx
