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

# With Windows quoting, a backslash and a single quote are ordinary characters.
cp "f'n.o" 'lib\f.o'
printf '%s\r\n' '"it is.o" @inner' > outer
printf '%s\r\n' 'lib\f.o -o "the ""best"" one\\"' > inner
weld @outer --rsp-quoting=windows
exits 5 "./the \"best\" one\\"
echo "it\" \"is.o f'n.o" > quoted
weld --rsp-quoting windows @quoted -o prog
exits 5 ./prog
refused "a ' quote is never closed" weld --rsp-quoting=windows @quoted -rsp-quoting=posix
refused "rsp-quoting must be posix or windows, not 'dos'" weld --rsp-quoting=dos @quoted
