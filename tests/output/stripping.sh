# Options leave out debug information, local symbols, or all symbols.
echo 'static int quiet; int main(void) { return quiet; }' | object main -g
cc main.o -o prog
has ' quiet' nm prog
has debug_info readelf -S prog
cc main.o -Wl,-S -o prog
has ' quiet' nm prog
lacks debug_ readelf -S prog
cc main.o -Wl,-x -o prog
lacks ' quiet' nm prog
has ' main' nm prog
cc main.o -s -o prog
lacks 'symtab|debug_' readelf -S prog
./prog
