# The page works in a browser, by keyboard, and a name that looks like markup stays a name.
# Targets: x86_64
printf '.data\n.globl "%s"\n"%s": .zero 90000\n.size "%s", 90000\n"\xff": .byte 1\n.size "\xff", 1\n' \
  '</script><img src=x onerror=alert(1)>'{,,} | assemble '<b>odd'
echo 'int twice(int n) { return 2 * n; }' > twice.c
echo 'int twice(int); int main(int n, char **argv) { return twice(n); }' > main.c
cc -O2 -flto main.c twice.c '<b>odd.o' -Wl,--report=report.html -o '<i>prog'
lacks '(src|href)="[^#]' cat report.html
python3 -B "${tests:?}/reports/drive_page.py" report.html
