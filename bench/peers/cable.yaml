# One wave along a cable, and its repolarisation
title: Luo-Rudy cable
kind: tissue
duration: 500 ms
dt: 0.01 ms

cell:
  model: luo-rudy-1991

tissue:
  nodes: [256]
  spacing: 0.15 mm
  diffusion: 0.05 mm^2/ms
  walls: faces

stimuli:
  - nodes: {x: [0, 9]}
    start: 0 ms
    duration: 1 ms
    strength: 80 A/F

probes:
  near: {node: [15]}
  far: {node: [240]}
