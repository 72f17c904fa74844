# For tests that the cache and a distributor change nothing about a link.
cat > distributor.py <<'EOF'
import json, subprocess, sys
order = json.load(open(sys.argv[-1]))
for job in order["jobs"]:
    messages = None if sys.argv[1] == "prints" else open(job["messages"], "w")
    subprocess.run(order["common"]["args"] + job["args"], stderr=messages, check=True)
EOF
DISTRIBUTOR=--lto-distributor=python3,--lto-distributor-arg=distributor.py

# unchanged LINK... links with neither, twice with ./cache, and with a distributor. It leaves
# NAME.prog, NAME.said (the messages, and any failing status) and NAME.work (from --perf), where
# NAME is plain, cold, warm or sent.
unchanged() {
  local way name
  for way in plain:--no-lto-cache {cold,warm}:--lto-cache=cache "sent:$DISTRIBUTOR"; do
    name=${way%%:*}
    "$@" -Wl,--perf,"${way#*:}" -o prog > "$name.work" 2> "$name.said" || echo "status $?" >> "$name.said"
    touch prog
    mv prog "$name.prog"
    diff plain.said "$name.said"
    cmp plain.prog "$name.prog"
  done
}
