# A mistake on the command line is named.
echo ".globl _start; _start: $RETURN" | assemble a
refused 'no input files' weld
refused 'unknown option: --frobnicate' weld a.o --frobnicate
weld a.o -z frobnicate=3 -z relor 2> warnings
has 'warning: -z frobnicate=3 ignored' cat warnings
has 'did you mean .*relro' cat warnings
refused '-z frobnicate ignored' weld a.o -z frobnicate --fatal-warnings
same "$(weld a.o -z frobnicate -w 2>&1)" ''
refused 'option -o needs an argument' weld a.o -o
refused 'option --gc-sections=yes takes no argument' weld a.o --gc-sections=yes
refused "threads needs a number, not 'many'" weld a.o --threads=many
refused 'power of two' weld a.o -z max-page-size=1000
refused 'unsupported emulation: -m vax' weld a.o -m vax
refused 'no --start-group' weld a.o --end-group
refused 'no --push-state' weld a.o --pop-state
