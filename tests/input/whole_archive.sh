# --whole-archive takes every member, and --push-state limits how far it reaches.
for name in a b; do
  echo "int puts(const char *); __attribute__((constructor)) static void f(void) { puts(\"$name\"); }" | object $name
  archive $name $name.o
done
echo 'int main(void) { return 0; }' | object main
cc main.o -Wl,--push-state,--whole-archive liba.a -Wl,--pop-state libb.a -o prog
same "$(./prog)" a
cc main.o libb.a -Wl,--whole-archive libb.a liba.a -Wl,--no-whole-archive -o prog
same "$(./prog | xargs)" "b a"
