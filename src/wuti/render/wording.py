"""Results in a few words."""

from wuti.document.results import Match, PageResult

EXPLANATION_NOTE = "This describes the writing, from measurements of its strokes. It is not the network's reasoning."


def headline(result: PageResult) -> str:
    if result.script is None or result.confidence is None:
        return result.error or "no calligraphy"
    between = f", toward {result.also}" if result.also else ""
    return f"{result.script} script{between}, {percent(result.confidence)}" + ", with another script" * result.mixed


def source_of(match: Match) -> str:
    return f"{match.author or ''}《{match.title}》"


def percent(confidence: float) -> str:
    """Rounded down, so that it never claims certainty."""
    return f"{min(99, int(100 * confidence))} %"
