# What a script makes of a Thumb function's address, and calls to its symbols, are as in GNU ld.
# Targets: armhf
assemble a <<'END'
.syntax unified; .globl _start, function
.thumb_func; _start: bl rom; bl alias
.thumb_func; function: bx lr
END
cat > script <<'END'
SECTIONS {
  .text 0x1001 : { *(.text) }
  .words 0x2000 : {
    LONG(function) LONG(alias) LONG(odd) LONG(chosen) LONG(twice)
  }
}
rom = 0x8000;
alias = function;
odd = function | 1;
chosen = 4 + (DEFINED(rom) ? function : _start);
twice = function + (_start - _start);
END
weld -m "$EMULATION" -T script a.o -o ours
ld.bfd -T script a.o -o theirs
facts() {
  objdump -s -j .text -j .words "$1" | tail -n +4
  readelf -sW "$1" | awk '$5 == "GLOBAL" { print $8, $2 }' | sort
}
same "$(facts ours)" "$(facts theirs)"
has 'blx\s+8000' objdump -d ours
