# -e and -u pull their symbols out of archives and keep them.
echo ".globl begin; begin: $(exit_code 4)" | assemble begin
echo '.data; .globl extra; extra: .byte 1' | assemble extra
archive x begin.o extra.o
weld -e begin -u extra -u nowhere --gc-sections libx.a -o prog
exits 4 ./prog
has ' extra' nm prog
weld begin.o -e 0x1234 -o prog
has 'Entry point address: +0x1234' readelf -h prog
weld begin.o -o prog 2> warnings
has 'warning: cannot find entry symbol _start' cat warnings
refused 'entry symbol' weld begin.o --fatal-warnings -o other
[ ! -e other ]
