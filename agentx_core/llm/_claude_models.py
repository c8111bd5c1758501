"""Which Claude model each short name stands for, and what a call costs."""

import re

CURRENT = {"haiku": "claude-haiku-5-5", "sonnet": "claude-sonnet-5-6", "opus": "claude-opus-5-6"}

# List prices in dollars per million tokens, in and out. A model whose price is not confirmed is left out.
_PRICES = {
    "claude-haiku-4-5": (1.0, 5.0),
    "claude-haiku-5-5": (0.10, 0.50),
    "claude-sonnet-5-5": (2.0, 10.0),
    "claude-sonnet-5-6": (2.0, 10.0),
    "claude-opus-5-5": (4.0, 20.0),
}
# A prompt over so many tokens multiplies both prices.
_LONG_PROMPTS = {"claude-haiku-5-5": (100_000, 5)}


def cost(model: str, input_tokens: int, output_tokens: int) -> float | None:
    model = re.sub(r"-\d{8}$", "", model)
    if (price := _PRICES.get(model)) is None:
        return None
    over, factor = _LONG_PROMPTS.get(model, (0, 1))
    dollars = (input_tokens * price[0] + output_tokens * price[1]) / 1e6
    return round(dollars * (factor if input_tokens > over else 1), 8)


def thinks_by_default(model: str) -> bool:
    """From generation 5 on, a model may think before it writes, and takes an `effort`."""
    generation = re.match(r"claude-[a-z]+-(\d+)", model)
    return generation is not None and int(generation[1]) >= 5
