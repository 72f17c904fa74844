# The options that only leave a mark in the output leave the one that GNU ld's do.
# Targets: x86_64
echo 'int f(void); int g(void) { return f(); }' | object a -fPIC
marks() { readelf -dnW "$1" | grep -E 'FLAGS|AUDIT|FILTER|AUXILIARY|PATH|x86|Packaging|1_needed' | sed 's/^ *0x[0-9a-f]*//' | sort; }
for options in '-z global -z loadfltr -z nodefaultlib -z nodump -z interpose -z unique' \
  '-z globalaudit --audit a.so --audit b.so -P c.so' '-F real.so -f maybe.so' '-z ibt -z shstk -z x86-64-v3' \
  '-z lam-u48 -z indirect-extern-access' '--package-metadata={"type":"deb"}'; do
  read -ra words <<< "$options"
  weld -shared a.o "${words[@]}" -o ours
  ld.bfd -shared a.o "${words[@]}" -o theirs
  [ -n "$(marks ours)" ]
  same "$(marks ours)" "$(marks theirs)"
done
LD_RUN_PATH=/somewhere weld -shared a.o -z ibtplt -o ours
has 'RUNPATH.*/somewhere' readelf -d ours
has '\.plt\.sec' readelf -SW ours
refused 'a.o: it is not marked as fit for IBT' weld -shared a.o -z cet-report=error
weld -shared a.o '--package-metadata=%[lbrace]%[quot]a%22:1%[comma]%[space]"b":"%[c]%"%[rbrace]' -o ours
has 'Metadata: \{"a":1, "b":"%\[c\]%"\}$' readelf -n ours
refused 'needs JSON' weld -shared a.o --package-metadata='{'

echo 'int f(void) { return 1; }' | library filter -Wl,-F,libreal.so
echo 'int f(void) { return 2; }' | library real
echo 'int g(void); int main(void) { return g(); }' | object main
cc main.o a.o -L. -lfilter -o prog
exits 2 ./prog

echo '__attribute__((section("table"))) int entry; extern int __start_table[] __attribute__((weak)); int *get(void) { return __start_table; }' |
  object table -fPIC -fvisibility=hidden
weld -shared table.o -u get --gc-sections -z start-stop-visibility=hidden -o ours
has ' entry' nm ours
same "$(exports ours)" ''
weld -shared table.o -u get --gc-section -z start-stop-gc -o ours
lacks ' entry' nm ours
