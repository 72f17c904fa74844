"""Draws link times as an SVG bar chart that suits light and dark pages."""

from html import escape

WIDTH, LABEL_WIDTH, BAR_WIDTH, ROW, GAP = 720, 190, 440, 19, 13
STYLE = """
text { font: 13px sans-serif; fill: #6e7781; dominant-baseline: middle }
.job, .ours { font-weight: bold }
rect { fill: #9aa4ae } rect.ours { fill: #e8590c } text.ours { fill: #e8590c }
"""


def draw(seconds: dict[str, dict[str, float]]) -> str:
    """`seconds` is by workload and then by linker. Each workload has a scale of its own."""
    shapes = ['<text x="0" y="10">Link time. Shorter is better.</text>']
    y = 38
    for workload, times in seconds.items():
        shapes.append(f'<text class="job" x="0" y="{y}">{escape(workload)}</text>')
        for linker, time in times.items():
            kind = "ours" if linker == "weld" else "peer"
            length = BAR_WIDTH * time / max(times.values())
            shapes += [
                f'<text class="{kind}" x="{LABEL_WIDTH - 8}" y="{y}" text-anchor="end">'
                + f"{escape(linker)}</text>",
                f'<rect class="{kind}" x="{LABEL_WIDTH}" y="{y - 8}" width="{length:.0f}"'
                + ' height="14" rx="2"/>',
                f'<text class="{kind}" x="{LABEL_WIDTH + length + 6:.0f}" y="{y}">'
                + f"{time * 1e3:.{0 if time >= 0.01 else 1}f} ms</text>",
            ]
            y += ROW
        y += GAP
    size = f'viewBox="0 0 {WIDTH} {y - GAP}" width="{WIDTH}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size}><style>{STYLE}</style>'
    return "\n".join([head, *shapes, "</svg>\n"])
