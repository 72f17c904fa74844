# Go links a program that uses cgo, and a C library, with weld.
# Targets: x86_64
export GOCACHE=${TMPDIR:-/tmp}/weld-tests-go-$UID GOFLAGS=-buildvcs=false
echo 'module example' > go.mod
cat > main.go <<'EOF'
package main

// static int answer(void) { return 42; }
import "C"

//export Answer
func Answer() int { return int(C.answer()) }

func main() { println(Answer()) }
EOF
go build -ldflags="-linkmode=external -extldflags=-B$("$WELD" --print-ld-dir)" -o prog
same "$(./prog 2>&1)" 42
linked_by_weld prog
"$WELD" --run go build -buildmode=c-shared -o libgo_answer.so
linked_by_weld libgo_answer.so
echo 'long Answer(void); int main(void) { return Answer(); }' | object main
cc main.o -L. -lgo_answer -o prog
exits 42 ./prog
