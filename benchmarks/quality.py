"""How good the styles are. No setting was chosen on `letters`, or at these seeds of the demo."""

from dataclasses import replace

from benchmarks import measures
from benchmarks.common import DATA, LETTERS, LOWER_CASE, UNIPEN, ink, show
from core.ink.demo import demo_ink
from core.styles.pipeline import find_styles
from core.styles.settings import AtlasSettings, LstmSettings

ATLAS, LSTM = AtlasSettings(), LstmSettings()


def main():
    letters = ink(LETTERS)
    model = at_ten("`letters`", letters)
    at_ten("UJI digits", ink(DATA / "ink/uji-v2-digits.txt"))
    at_ten("pendigits", ink(DATA / "ink/pendigits"))

    automatic("`letters`, atlas", find_styles(letters, ATLAS)[0])
    automatic("`letters`, lstm", find_styles(letters, LSTM, model)[0])
    show("`letters`, atlas: stability", f"{measures.stability(letters, ATLAS):.3f}")
    pools = measures.pooled(letters)
    errors = measures.hidden_error(pools, ATLAS), measures.hidden_error(pools, LSTM, model)
    show("`letters`, hidden-letter error: atlas, lstm", "{:.1%}, {:.1%}".format(*errors))

    index, right = measures.planted([demo_ink(seed) for seed in range(1001, 1006)], ATLAS)
    show("Synthetic demo: adjusted Rand index, right counts", f"{index:.3f}, {right:.1%}")

    for name, landmarks in (("default", ATLAS.landmarks), ("all pairs", 10_000)):
        found, _ = find_styles(ink(UNIPEN, LOWER_CASE), replace(ATLAS, landmarks=landmarks))
        automatic(f"UNIPEN lower case, {name}", found)


def at_ten(name, collection):
    ours, _ = find_styles(collection, replace(ATLAS, styles=10))
    theirs, model = find_styles(collection, replace(LSTM, styles=10))
    a, b = measures.agreement(ours), measures.agreement(theirs)
    show(f"{name}, agreement at 10 styles: atlas, lstm", f"{a:.3f}, {b:.3f} ({a / b:.2f}×)")
    return model


def automatic(name, found):
    values = measures.mean_styles(found), measures.agreement(found), measures.largest_share(found)
    show(f"{name}: styles, agreement, largest style", "{:.1f}, {:.3f}, {:.1%}".format(*values))
