# Response files nest, quote, and may come from Windows or through a pipe.
echo ".globl _start; _start: $JUMP f" | assemble 'it is'
echo ".globl f; f: $(exit_code 5)" | assemble "f'n"
printf '\xef\xbb\xbf"it is.o"\r\n@inner\r\n' > outer
printf '%s\n' "f\\'n.o   -o" "'my prog'" > inner
weld @outer
exits 5 './my prog'
rm 'my prog'
weld @<(cat outer)
exits 5 './my prog'
echo @loop > loop
refused 'loop: response files nest' weld @loop
