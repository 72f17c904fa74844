# -b binary, --start-lib and --just-symbols.
mkdir data
printf 'hello' > data/some-text.txt
echo 'extern char _binary_data_some_text_txt_start[], _binary_data_some_text_txt_end[];
int main(void) { return _binary_data_some_text_txt_end - _binary_data_some_text_txt_start + *_binary_data_some_text_txt_start; }' | object main
cc main.o -Wl,-b,binary,data/some-text.txt,-b,default -o prog
exits 109 ./prog
has 'GNU_STACK.* RW ' readelf -lW prog
weld -r --format=binary data/some-text.txt -o text.o
has '0+5 .* ABS _binary_data_some_text_txt_size' readelf -sW text.o
weld -m "$EMULATION" -r --format=binary data/some-text.txt -o text.o
cc main.o text.o -o prog
exits 109 ./prog

echo 'int second(void); int first(void) { return second(); }' | object first
echo 'int second(void) { return 2; }' | object second
echo 'int unused(void) { return 3; }' | object unused
echo 'int first(void); int main(void) { return first(); }' | object main
cc -no-pie main.o -Wl,--start-lib second.o unused.o first.o -Wl,--end-lib -o prog
exits 2 ./prog
lacks unused nm prog

echo '.data; .globl main; main: .dc.a second' | assemble patch
weld -e 0 -R prog patch.o -o patched
same "$(address_of second patched)" "$(address_of second prog)"
lacks '\.text' readelf -SW patched
