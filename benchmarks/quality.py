"""How good the styles are. docs/methods.md says which data the settings were chosen on."""

import io
from dataclasses import replace

import numpy as np
from PIL import Image
from sklearn.cluster import KMeans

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

    hidden_in_crops(ink(DATA / "crops/omniglot.zip"))
    caught = np.mean([measures.swaps_caught(letters, seed) for seed in range(3)])
    show("`letters`, swapped labels in the audit's top 4%", f"{caught:.1%}")

    for name, landmarks in (("default", ATLAS.landmarks), ("all pairs", 10_000)):
        found, _ = find_styles(ink(UNIPEN, LOWER_CASE), replace(ATLAS, landmarks=landmarks))
        automatic(f"UNIPEN lower case, {name}", found)


def at_ten(name, collection):
    ours, _ = find_styles(collection, replace(ATLAS, styles=10))
    theirs, model = find_styles(collection, replace(LSTM, styles=10))
    a, b = measures.agreement(ours), measures.agreement(theirs)
    show(f"{name}, agreement at 10 styles: atlas, lstm", f"{a:.3f}, {b:.3f} ({a / b:.2f}×)")
    return model


def hidden_in_crops(crops):
    pools, errors = measures.pooled(crops), []
    for samples in pools.characters.values():
        images = (Image.open(io.BytesIO(image)).convert("L") for image in pools.images[samples])
        pixels = np.array([np.ravel(image) for image in images], np.float32)
        found = KMeans(10, n_init=3, random_state=0).fit_predict(pixels)
        errors.append(measures.impurity(found, pools.fields["hidden"][samples]))
    both = measures.hidden_error(pools, ATLAS), np.mean(errors)
    show("Omniglot crops, hidden-letter error: atlas, k-means", "{:.1%}, {:.1%}".format(*both))


def automatic(name, found):
    values = measures.mean_styles(found), measures.agreement(found), measures.largest_share(found)
    show(f"{name}: styles, agreement, largest style", "{:.1f}, {:.3f}, {:.1%}".format(*values))
