# How many errors are shown, in what colour, and which of them stop the link.
{ echo '.globl _start; _start:'; seq -f '.dc.a missing%g' 30; } | assemble a
refused '10 more errors are not shown' weld a.o
refused '28 more errors' weld a.o --error-limit=2
refused 'missing30' weld a.o --error-limit=0
same "$(grep -c 'error:' errors)" 30

on_terminal() { python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' env TERM=xterm "$@"; }
lacks $'\e' cat errors
refused $'\e\\[1;31merror' weld a.o --color-diagnostics
has $'\e\\[1;31merror' on_terminal NO_COLOR= "$WELD" a.o
on_terminal NO_COLOR=1 "$WELD" a.o > screen
has 'error: undefined symbol' cat screen
lacks $'\e' cat screen

weld a.o --noinhibit-exec -o forgiven 2> errors
has 'warning: undefined symbol: missing1$' cat errors
[ -x forgiven ]
weld a.o --noinhibit-exec --fatal-warnings
refused 'error: undefined' weld a.o --warn-unresolved-symbols --fatal-warnings
same "$(weld a.o --warn-unresolved-symbols --fatal-warnings -w 2>&1)" ''

refused 'unknown option: --gc-secitons; did you mean --gc-sections\?' weld a.o --gc-secitons
refused 'did you mean -z relro\?' weld a.o -z rerlo
refused '^weld: error: -z retpolineplt is not supported' weld a.o -z retpolineplt
refused "compress-debug-sections must be none, zlib, .* or zstd, not 'xz'" weld a.o --compress-debug-sections=xz
