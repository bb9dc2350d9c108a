# A wave through ordinary cells, whose number is no multiple of a vector's width.
kind: tissue
duration: 5 ms
cell:
  model: luo-rudy-1991
tissue:
  nodes: [19, 3, 1]
stimuli:
  - nodes: {x: [0, 5]}
    start: 1 ms
    duration: 1 ms
