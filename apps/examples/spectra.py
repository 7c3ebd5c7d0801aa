"""From hits to a pT spectrum, impact parameters and a K0s peak. Usage: python spectra.py PICTURE [COLLISIONS]"""

import sys
import tempfile

import matplotlib.pyplot as plt
import numpy as np

import twintrack

picture, collisions = sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 1000
with tempfile.TemporaryDirectory() as folder:
    events = twintrack.simulate("alice-barrel", f"{folder}/pp.h5", preset="pp", events=collisions)
    hits = events.to_pandas()  # or your own table, with event, x, y and z

result = twintrack.Tracker(events.detector, "its-tpc").run(hits)
tracks = result.to_pandas().query("silicon_hits >= 4")
decays = result.to_pandas("decays")

figure, (spectrum, impact, peak) = plt.subplots(1, 3, figsize=(10, 3), layout="constrained")
spectrum.hist(tracks.pt, np.linspace(0, 4, 41), log=True, histtype="step")
spectrum.set(xlabel="pT [GeV]", ylabel="Tracks")
for cut in ("pt < 0.5", "pt > 1"):
    impact.hist(1000 * tracks.query(cut).d0, np.linspace(-300, 300, 41), density=True, histtype="step", label=cut)
impact.set(xlabel="d0 [µm]", ylabel="Share of tracks per µm")
impact.legend()
peak.hist(1000 * decays.mass_k0s, np.linspace(450, 550, 41), histtype="step")
peak.set(xlabel="Mass of two pions [MeV]", ylabel="Decays")
figure.savefig(picture, dpi=90)
print(f"{len(tracks)} tracks; K0s at {1000 * decays.query('0.45 < mass_k0s < 0.55').mass_k0s.median():.1f} MeV")
