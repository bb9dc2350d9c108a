# One beat across a small 3D slab of full cells (what `make demo` runs)
#
# 72 cells of 10,000 dyads each. A stimulus at one corner starts a wave that crosses the slab.
# Open fields.pvd in ParaView to watch it.
title: One beat across a slab of full cells
kind: tissue
# The published cell is overloaded with calcium: left unpaced, it fires by itself soon after its
# RyRs recover, some 500 ms after the stimulus.
duration: 350 ms

cell:
  model: dyad
  dyads: [100, 10, 10]

tissue:
  nodes: [8, 3, 3]
  spacing: 0.5 mm
  diffusion: 0.2 mm^2/ms

stimuli:
  - nodes: {x: [0, 0], y: [0, 1], z: [0, 1]}    # an axis that is left out means all of it
    start: 10 ms
    duration: 1 ms
    strength: 80 A/F

probes:
  centre: {node: [4, 1, 1]}

record:
  every: 1 ms              # rows of traces/centre.csv
  fields_every: 1 ms       # frames of the voltage everywhere
