# --time-trace writes Chrome's format: the phases, and a named row for each thread that worked.
echo '.globl _start; _start: .fill 50000000' | assemble a
weld --build-id --time-trace=trace.json a.o
python3 - <<'EOF'
import json
events = json.load(open("trace.json"))["traceEvents"]
rows = {event["tid"]: event["args"]["name"] for event in events if event["ph"] == "M"}
spans = [event for event in events if event["ph"] == "X"]
assert rows[0] == "main" and len(rows) > 1 and {span["tid"] for span in spans} == set(rows)
write = next(span for span in spans if span["name"] == "write")
loops = [span for span in spans if span["name"] == "write: loop"]
assert loops and all(0 <= loop["ts"] - write["ts"] <= write["dur"] for loop in loops)
EOF
refused 'cannot write none/trace: No such file' weld --time-trace=none/trace a.o
