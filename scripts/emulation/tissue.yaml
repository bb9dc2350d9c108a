# A wave through a few small cells, whose number is no multiple of a vector's width.
kind: tissue
duration: 10 ms
seed: 11
cell:
  dyads: [7, 3, 1]
  start: standard
tissue:
  nodes: [7, 3, 1]
stimuli:
  - nodes: {x: [0, 2]}
    start: 1 ms
    duration: 1 ms
