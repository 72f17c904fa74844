# Members are found in ordinary, thin, BSD and index-less archives, under short and long names.
mkdir sub
echo 'int deep(void) { return 40; }' | object sub/a_member_with_a_long_name
echo 'int deep(void); int top(void) { return deep() + 2; }' | object sub/top
echo 'int absent(void); int unused(void) { return absent(); }' | object sub/unused
echo 'int top(void); int main(void) { return top(); }' | object main
echo 'not an object' > sub/notes
ar rcs sub/plain.a sub/notes sub/*.o
ar rcS sub/unindexed.a sub/notes sub/*.o
ar rcsT sub/thin.a sub/*.o
ar rcST sub/thin_unindexed.a sub/*.o
ar rcsT sub/nested.a sub/plain.a
llvm_ar --format=bsd rcs sub/bsd.a sub/*.o
SYM64_THRESHOLD=1 llvm_ar rcs sub/wide_index.a sub/*.o
printf '!<arch>\n' > empty.a
for archive in sub/*.a; do
  cc main.o empty.a "$archive" -o prog
  exits 42 ./prog
  lacks unused nm prog
done
