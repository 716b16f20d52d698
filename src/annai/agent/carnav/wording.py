"""Figures as they are spoken."""


def length(metres: float) -> str:
    return f"{metres / 1000:g}キロ" if metres >= 1000 else f"{metres:g}メートル"


def rough_length(metres: float) -> str:
    """To two significant figures."""
    return "約" + length(max(10.0, float(f"{metres:.2g}")))
