# Common symbols merge to the largest size and alignment, beat weak definitions, and give way to
# initialised ones in objects, archives and libraries.
echo '.comm table,8,64' | assemble aligned
echo '.comm table,100,4' | assemble large
echo '__attribute__((weak)) char table[1] = {1};' | object weak
echo 'char table[100] = {2};' | object initialised
archive initialised initialised.o
echo 'extern char table[]; int main(void) { return table[0]; }' | object main

cc main.o weak.o aligned.o large.o -o prog
exits 0 ./prog
has '0*64 B table' nm -S prog
same $(($(address_of table prog) % 64)) 0
cc main.o large.o initialised.o -o prog
exits 2 ./prog
cc main.o large.o libinitialised.a -o prog
exits 2 ./prog

echo 'int optind; int main(void) { return optind; }' | cc -fcommon -xc - -o prog
exits 1 ./prog

echo 'int table[100]; int in_data = 9;' | library x
echo 'int table[4], in_data; int main(void) { return in_data; }' | cc -fcommon -xc - -L. -Wl,--as-needed -lx -o prog
exits 9 ./prog
has '0*190 B table' nm -S prog

# A library's variable ends the search for a member, and a weak definition does not.
echo 'int v; int main(void) { return v; }' | object old -fcommon
echo '__attribute__((weak)) int v = 3;' | object default
echo 'int v = 2;' | object member
archive member member.o
echo 'int v = 1;' | library v
cc old.o -L. -lv -lmember -o prog
exits 1 ./prog
cc default.o old.o -L. -lmember -o prog
exits 2 ./prog
