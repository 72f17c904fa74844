# An executable exports what its libraries mention, and what it is told to.
echo 'int callback(void); int call(void) { return callback(); }' | library x
object main <<'EOF'
int call(void);
int callback(void) { return 3; } int hook_a, hook_b, other;
int main(void) { return call(); }
EOF
echo '{ extern "C" { hook_?; }; };' > list
cc main.o -L. -lx -Wl,--gc-sections -o prog
exits 3 ./prog
same "$(exports prog)" callback
cc main.o -L. -lx -Wl,--dynamic-list=list -o prog
same "$(exports prog)" "callback hook_a hook_b"
cc main.o -L. -lx -Wl,--export-dynamic-symbol='oth*' -o prog
same "$(exports prog)" "callback other"
cc main.o -L. -lx -rdynamic -o prog
has 'callback .*hook_a hook_b main other' exports prog
