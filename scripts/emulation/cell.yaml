# An upstroke and the release of calcium. No side of the grid is a multiple of a vector's width.
kind: cell
duration: 25 ms
seed: 7
cell:
  dyads: [19, 7, 5]
stimuli:
  - start: 5 ms
