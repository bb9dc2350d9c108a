# The 32 mm cube with 16 dyads in each cell: a wave crosses it in a few minutes
#
# The run ends soon after the wave reaches the far corner. `--set duration=450ms` gives the whole
# beat, as in `cube`, and takes five times as long.
title: A 32 mm cube of small cells
kind: tissue
duration: 85 ms

cell:
  model: dyad
  dyads: [16, 1, 1]        # conduction hardly depends on the number of dyads

tissue:
  nodes: [64, 64, 64]
  spacing: 0.5 mm
  diffusion: 0.2 mm^2/ms

stimuli:
  - nodes: {x: [0, 3], y: [0, 3], z: [0, 3]}    # one corner
    start: 5 ms
    duration: 1 ms
    strength: 80 A/F

probes:
  centre: {node: [32, 32, 32]}
  far: {node: [63, 63, 63]}

record:
  fields_every: 5 ms       # frames of the voltage, for ParaView
