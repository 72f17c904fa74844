# Two real distcc servers share the jobs of both compilers. One is lost, and one is the wrong one.
# Targets: x86_64
# shellcheck source=tests/jobs/program.bash
source "${tests:?}/jobs/program.bash"
make_program

# distccd will not stay root, so what it needs must be open to all.
farm=$(mktemp -d)
servers=()
trap 'kill "${servers[@]}" 2> /dev/null || true; rm -rf "$farm"' EXIT
cp -r "$tests/../distcc" "$farm"
mkdir "$farm/wrong"
for name in gcc {x86_64-linux-gnu-,}"gcc-$(gcc -dumpversion)"; do ln -s "$(command -v "$(previous_gcc)")" "$farm/wrong/$name"; done
chmod -R a+rwX "$farm"

# serve NAME PATH [COMMAND] starts a server, which runs COMMAND before each job.
serve() {
  local port
  port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
  mkdir -m 777 "$farm/$1"
  printf '#!/bin/sh\necho >> %s/jobs\n%s\nexec %s "$@"\n' "$farm/$1" "${3:-}" "$farm/distcc/weld-distcc-job" > "$farm/$1/weld-distcc-job"
  chmod 755 "$farm/$1/weld-distcc-job"
  echo "$farm/$1/weld-distcc-job" > "$farm/$1/commands"
  TMPDIR=$farm/$1 DISTCCD_PATH=$2 DISTCC_CMDLIST=$farm/$1/commands distccd --daemon --no-detach --user nobody \
    --listen 127.0.0.1 --allow 127.0.0.1 --port "$port" --jobs 2 --log-file "$farm/$1/log" &
  servers+=($!)
  until (: <> "/dev/tcp/127.0.0.1/$port") 2> /dev/null; do sleep 0.05; done
  printf -v "$1" %s "127.0.0.1:$port/1"
}
first='' second='' doomed='' different=''
serve first /usr/bin
serve second /usr/bin
serve doomed /usr/bin "[ \$(wc -l < $farm/doomed/jobs) = 1 ] || kill -9 \$PPID \$(cat $farm/doomed/pid)"
echo "${servers[2]}" > "$farm/doomed/pid"
serve different "$farm/wrong:/usr/bin"

export DISTCC_DIR=$PWD DISTCC_BACKOFF_PERIOD=0
link() { DISTCC_HOSTS=$1 $driver -g -pipe -z lazy ./*.o -Wl,--perf,--lto-distributor="$BUILD/weld-distcc" -o prog > work 2> errors; }
for driver in "${DRIVERS[@]}"; do
  $driver -g -c ./*.c
  $driver -g ./*.o -o local
  rm -f "$farm"/*/jobs
  link "$first $second"
  same "$(cat errors)" ''
  same "$(fates elsewhere)" 13
  [ -s "$farm/first/jobs" ]
  [ -s "$farm/second/jobs" ]
  cmp prog local
  has 'noinline.* f7' gdb -batch -cd / -ex 'list f7.c:1' "$PWD/prog"
done

# A worker is sent the file of basic block clusters too.
printf 'v1\nf main\nc 0\n' > clusters
propel() { DISTCC_HOSTS=$first "$NEW_CLANG" --ld-path="$LD_DIR/ld" -O1 -flto=thin branch.cc -Wl,--lto-basic-block-sections=clusters,--lto-basic-block-address-map,--lto-unique-basic-block-section-names "$@"; }
echo 'volatile int seen; int main(int argc, char **) { if (argc > 1) seen = 1; }' > branch.cc
propel -o propelled
has 'ran elsewhere' propel -Wl,--perf,--lto-distributor="$BUILD/weld-distcc" -o sent
cmp propelled sent
has 'main\.cold' nm sent

link "$first $doomed"
has "gave up on $doomed" cat errors
same "$(fates elsewhere)" 13
cmp prog local

driver=${DRIVERS[0]}
$driver -g -c ./*.c
$driver -g ./*.o -o local
link "$different"
has "no gcc that is the same as the client's" cat errors
same "$(fates 'ran here')" 13
cmp prog local

# Clang's jobs for hard-float RISC-V name target features. GCC's warning quotes a source that no
# worker has.
echo 'int main(int argc, char **argv) { volatile char room[999]; return room[argc] = argc * 1.5; }' > main.c
for driver in "llvm_cc --target=riscv64-linux-gnu -O2 -flto=thin -ggdb" "${DRIVERS[0]} -Wframe-larger-than=100"; do
  $driver -c main.c f1.c -Df2=abs -Dsmall2=rand
  $driver -g -pipe -z lazy main.o f1.o -rdynamic -o local 2> expected
  DISTCC_HOSTS=$first $driver -g -pipe -z lazy main.o f1.o -rdynamic -Wl,--perf,--lto-distributor="$BUILD/weld-distcc" -o prog > work 2> errors
  diff expected errors
  cmp prog local
  has 'ran elsewhere' cat work
done
has 'volatile char room' cat errors

# A job sees its own folder and the compiler, and cannot have the compiler run anything else.
echo secret > "$farm/secret"
PYTHONPATH=$farm/distcc python3 -B - "$farm" "$CLANG" <<'EOF'
import dataclasses, json, os, subprocess, sys, zipfile
from bundle import OBJECT, ORDER, Order, fingerprint

def run(source, *flags):
    open("job.ll", "w").write(source)
    arguments = ["/tmp/weld-job/job.ll", "-o", "/tmp/weld-job/job.o", *flags]
    order = Order([sys.argv[2]], fingerprint(sys.argv[2], "ir", []), "ir", arguments, "job.o", "/tmp/weld-job", "/work", {})
    with zipfile.ZipFile("job.i", "w") as request:
        request.writestr(ORDER, json.dumps(dataclasses.asdict(order)))
        request.write("job.ll")
    subprocess.run([f"{sys.argv[1]}/distcc/weld-distcc-job", "-c", "job.i", "-o", "reply"], check=True)
    return OBJECT in zipfile.ZipFile("reply").namelist()

assert run('module asm ".incbin \\22/tmp/weld-job/job.ll\\22"')
assert not run(f'module asm ".incbin \\22{sys.argv[1]}/secret\\22"')
assert not run("", "-o", f"{sys.argv[1]}/written") and not os.path.exists(f"{sys.argv[1]}/written")
for flags in ["-fplugin=x.so"], ["-Bx"], ["-Xclang", "-v"], ["-Xclang", "-target-feature"], ["-Wl,-x"], ["-v"]:
    assert not run("", *flags), flags
EOF
