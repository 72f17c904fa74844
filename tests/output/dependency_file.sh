# make reads the dependency file, whatever is in the names, and it lists no temporary file.
mkdir 'a b#$c=d'
echo 'int main(void) { return 0; }' | object 'a b#$c=d/máin' -flto
echo '{ local: *; };' > versions
cc -flto 'a b#$c=d/máin.o' -Wl,--version-script=versions,--dependency-file=prog.d -o prog
printf 'prog:\n\t@echo stale\ninclude prog.d\n' > Makefile
lacks stale make -s prog
touch -d tomorrow 'a b#$c=d/máin.o'
has stale make -s prog
has '^versions:' cat prog.d
