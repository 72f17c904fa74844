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

# A call is not a use of the address, although x86 code may make it with the same relocation.
case $TARGET in
  x86_64) echo '.globl call_f; call_f: .byte 0xe9; .long f - . - 4' ;;
  *) echo ".globl call_f; .type call_f, %function; call_f: $JUMP f" ;;
esac | assemble call
echo 'int call_f(void); void *seen(void), *other(void); int main(void) { return call_f() + (seen() == other()); }' > main.c
echo 'int f(void); void *other(void) { return f; }' | library y
for how in -fvisibility=protected -Wl,-Bsymbolic-functions; do
  echo 'int f(void) { return 1; } void *seen(void) { return f; }' | library x $how
  cc -fno-pie -no-pie main.c call.o -L. -ly -lx -o prog
  exits 2 ./prog
done
