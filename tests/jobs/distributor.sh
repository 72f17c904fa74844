# Any program that reads LLVM's JSON can run the jobs, and what it leaves undone is done here.
# shellcheck source=tests/jobs/program.bash
source "${tests:?}/jobs/program.bash"
make_program
cat > run.py <<'EOF'
import json, subprocess, sys
order = json.load(open(sys.argv[-1]))
for number, job in enumerate(order["jobs"]):
    subprocess.run(order["common"]["args"] + job["args"], check=True)
    if sys.argv[1] == "breaks" and number == 3:
        open(job["outputs"][0], "r+b").truncate(100)
        sys.exit(5)
print(*order["common"]["args"], file=open("command", "w"))
EOF
for driver in "${DRIVERS[@]}"; do
  $driver -g -c ./*.c
  link() { $driver -g ./*.o -Wl,--perf,--thinlto-distributor=python3,--thinlto-distributor-arg=run.py "$@" -o prog > work; }
  $driver -g ./*.o -o local
  link
  same "$(fates elsewhere)" 13
  cmp prog local
  link -Wl,--lto-distributor-arg=breaks 2> errors
  same "$(fates elsewhere)" 3
  has 'python3 left 10 of 13 jobs to run here, and exited with status 5' cat errors
  cmp prog local
  link -Wl,--lto-cache=cache
  link -Wl,--lto-cache=cache
  has '(GCC|LLVM): .*: cached' cat work
done
link -Wl,--thinlto-remote-compiler=env,--thinlto-remote-compiler-prepend-arg="$CLANG",--thinlto-remote-compiler-arg=-w
has "^env $CLANG -c .* -w$" cat command
refused 'cannot run the distributor missing' link -Wl,--lto-distributor=missing
