# The whole activation in the benchmark of Niederer et al. (2011), at 0.2 mm
title: ten Tusscher slab
kind: tissue
duration: 60 ms
dt: 0.02 ms

cell:
  model: ten-tusscher-2006

tissue:
  nodes: [101, 36, 16]
  spacing: 0.2 mm
  diffusion: {along: 0.095298 mm^2/ms, across: 0.012576 mm^2/ms}
  walls: faces

stimuli:
  - nodes: {x: [0, 6], y: [0, 6], z: [0, 6]}
    start: 0 ms
    duration: 2 ms
    strength: 35.714 A/F

probes:
  near: {node: [12, 0, 0]}
  across: {node: [0, 0, 15]}
  far: {node: [100, 35, 15]}
