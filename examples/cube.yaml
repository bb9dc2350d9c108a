# The 32 mm cube of Langguth et al. (2017): 262,144 full cells, in about 95 GB
#
# `myoscale check` says what it needs, and `run` refuses it where the memory is lacking. At 100
# million dyad-steps a second it takes 65 core-hours. `cube-small` suits an ordinary computer.
title: A 32 mm cube of full cells
kind: tissue
duration: 450 ms

cell:
  model: dyad
  dyads: [100, 10, 10]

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
  fields_every: 10 ms      # frames of the voltage, for ParaView
