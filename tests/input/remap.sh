# --remap-inputs and --remap-inputs-file replace inputs or leave them out.
echo ".globl _start; _start: $JUMP f" | assemble start
for n in 1 2 3; do
  echo ".globl f; f: $(exit_code $n)" | assemble f$n
  archive f$n f$n.o
done
gives() { weld start.o "${@:2}" -o prog && exits "$1" ./prog; }

gives 2 --remap-inputs=f1.o=f2.o f1.o
gives 1 f1.o --remap-inputs=f1.o=f2.o
gives 2 --remap-inputs='*/missing?.o=f2.o' some/folder/missing1.o
gives 2 --remap-inputs='f*=f2.o' --remap-inputs=f1.o=f3.o --remap-inputs=f2.o=f3.o f1.o
gives 3 --remap-inputs=f1.o=/dev/null --remap-inputs=f2.o=NUL f1.o f2.o f3.o
refused 'cannot open absent.o' weld --remap-inputs=f1.o=absent.o start.o f1.o
refused "needs PATTERN=FILE, not 'f1.o'" weld --remap-inputs=f1.o start.o

# A library is matched by its name, or else by the path that the search finds.
gives 2 --remap-inputs=f1=f2 -L. -lf1
gives 2 --remap-inputs='*/libf1.a=f2.o' -L. -lf1
gives 3 --remap-inputs=absent=/dev/null --remap-inputs=./libf1.a=/dev/null -L. -labsent -lf1 -lf3

# A rule applies to the names in a script even if it comes later.
echo 'INPUT(f1.o absent.o)' > script
gives 2 script --remap-inputs=f1.o=f2.o --remap-inputs=absent.o=/dev/null

cp f3.o 'f 3.o'
for rules in 'f1.o=f3.o' '# A comment.\n\n  f1.o \t f3.o  # Another.\n' 'x=y\rf1.o=f3.o\r' \
  '\xef\xbb\xbff1.o = f 3.o\r\nf1.o=f2.o\r\n'; do
  printf '%b' "$rules" > rules
  gives 3 --remap-inputs-file=rules f1.o
done
printf 'a=b\r\n\r\nf1.o =\r\n' > bad
refused "bad:3: expected PATTERN=FILE, not 'f1.o ='" weld --remap-inputs-file=bad start.o
refused 'cannot read remap file absent' weld --remap-inputs-file=absent start.o

# The rules are an input like any other.
echo 'f1.o f2.o' > rules
refused 'rules is both an input and the output' weld --remap-inputs-file=rules start.o f1.o -o rules
refused 'f2.o is both an input and the output' weld --remap-inputs-file=rules start.o f1.o -o f2.o
has "remap input file 'f1.o' to 'f2.o'" weld --verbose --remap-inputs-file=rules start.o f1.o \
  --dependency-file=deps -Map=map --reproduce=link.tar -o prog
has 'Pattern: f1.o.Maps To: f2.o' cat map
has '^rules:' cat deps
lacks f1.o cat deps
tar xf link.tar
rm rules f2.o
cd link || exit
weld @response.txt
exits 2 ./prog
