# For tests of the working set. They use the program of jobs/program.bash, or one of their own.
# shellcheck source=tests/jobs/program.bash
source "${tests:?}/jobs/program.bash"
export WELD_LTO_CACHE=$PWD/cache

# link [FLAG...] links every object into ./prog, and leaves what --perf says in ./work.
link() { lto_cc ./*.o -Wl,--perf,--lto-working-set "$@" -o prog | sed '/ phase$/,$d' > work; }

# edit FILE... changes each file without changing what it does, and compiles it.
edits=0
edit() {
  local file
  for file; do
    echo "__attribute__((used)) static int edit$((++edits));" >> "$file"
    lto_cc -c "$file"
  done
}

working_set() { readelf -p .comment prog | sed -n 's/.*weld LTO working set: //p' | sed 's,\./,,g'; }

# These look at the joint part, which is the only request of more than one file.
joint_was_cached() { has ' more: cached' cat work; lacks ' more: ran' cat work; }
joint_was_compiled() { has ' more: ran here' cat work; }

# is_exact [FLAG...] compares ./prog with a link that has neither a working set nor cached objects.
is_exact() {
  mv prog linked
  lto_cc ./*.o -Wl,--lto-cache="$(mktemp -dp .)" "$@" -o prog
  cmp prog linked
}

# start_afresh MODE empties the folder, for the next way to do LTO.
start_afresh() { rm -rf ./*; use_lto "$1"; }
