# make reads the dependency file, whatever is in the names, and it lists no temporary file.
mkdir 'a b#$c=d'
echo 'int main(void) { return 0; }' | object 'a b#$c=d/máin' -flto
echo '{ local: *; };' > versions
cc -flto 'a b#$c=d/máin.o' -Wl,--version-script=versions,--dependency-file=prog.d -o prog
printf 'prog:\n\t@echo stale\ninclude prog.d\n' > Makefile
same "$(make -s prog)" ''
touch -d tomorrow 'a b#$c=d/máin.o'
has stale make -s prog
has '^versions:' cat prog.d

# A library that another needs is listed, unless it is the previous output.
echo 'int inner;' | library inner
echo 'int outer;' | library outer -L. -Wl,--no-as-needed -linner
echo 'int main(void) { return 0; }' | object plain -fPIC
flags=(plain.o -L. '-Wl,--no-as-needed,--no-allow-shlib-undefined,-rpath-link=.,--dependency-file=-' -louter)
has 'libinner.so:' cc "${flags[@]}"
lacks '\./libinner.so' cc -shared "${flags[@]}" -o libinner.so
