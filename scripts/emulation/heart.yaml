# Coarse ventricles with fibrosis and a patch of dyad cells.
kind: tissue
duration: 1 ms
dt: 0.025 ms
cell:
  model: luo-rudy-1991
tissue:
  anatomy: {ventricles: rabbit}
  spacing: 1.2 mm
  diffusion: {along: 0.4 mm^2/ms, across: 0.1 mm^2/ms}
regions:
  - {depth: [0.5, 1], fibrosis: {fraction: 0.1}}
  - {sphere: {centre: apex, radius: 2 mm}, cell: {model: dyad, dyads: [4, 1, 1]}}
stimuli:
  - sphere: {centre: apex, radius: 4 mm}
record: {movie_every: off}
