# #pragma comment(lib) links a library, from machine code and from IR.
echo 'int answer(void) { return 42; }' | object answer
archive answer answer.o
printf '#pragma comment(lib, "answer")\nint answer(void); int main(void) { return answer(); }\n' > main.c
for flag in -fno-lto -flto; do
  llvm_cc $flag main.c -L. -o prog
  exits 42 ./prog
  refused 'undefined symbol: answer' llvm_cc $flag main.c -L. -Wl,--no-dependent-libraries
done
