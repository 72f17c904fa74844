# A link can be run again from its tar file alone, even one that failed.
long=$(printf 'folder-%.0s' {1..20})
mkdir -p "work/$long"
cd work
echo 'int answer(void) { return 42; }' | object "$long/an \"answer\""
ar rcsT libanswer.a "$long"/*.o
echo '{ global: main; local: *; };' > ../versions
echo 'int answer(void); int main(void) { return answer(); }' | object main
cc main.o -L. -lanswer -Wl,--version-script=../versions,--reproduce=../good.tar -o "$PWD/../expected"
refused undefined cc main.o -Wl,--reproduce=../bad.tar
cd ..
rm -r work versions
tar -xf good.tar
tar -xf bad.tar
(cd good && weld @response.txt)
cmp expected good/expected
cd bad
refused 'undefined symbol: answer' weld @response.txt
