"""The bar chart of docs/performance.md."""

from html import escape

_ROW, _LABELS, _BARS = 28, 150, 420


def bars(title, ratios, highlighted):
    scale = _BARS / max(ratios.values())
    height = _ROW * (len(ratios) + 1) + 16
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{height}"'
        ' font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="12" y="22" font-weight="bold">{escape(title)}</text>',
    ]
    for row, (name, ratio) in enumerate(sorted(ratios.items(), key=lambda item: item[1]), 1):
        top, width = row * _ROW + 10, round(ratio * scale)
        colour = "#1f6feb" if name == highlighted else "#afb8c1"
        parts += [
            f'<text x="{_LABELS - 8}" y="{top + 14}" text-anchor="end">{escape(name)}</text>',
            f'<rect x="{_LABELS}" y="{top}" width="{width}" height="20" fill="{colour}"/>',
            f'<text x="{_LABELS + width + 6}" y="{top + 14}">{ratio:.1f}x</text>',
        ]
    return "\n".join([*parts, "</svg>", ""])
