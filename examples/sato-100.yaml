# The smallest paced sheet of Sato et al. (2009): 100 x 100 Luo-Rudy cells
#
# From the paper: the model, the spacing, the diffusion and its 4 substeps, mirrored edges, a step
# that adapts between 0.01 and 0.1 ms, and pacing at a corner every 150 ms for 3 s.
# Our choices, as it gives none: the three conductances (with those of 1991 a cell cannot follow
# this rate), the size and strength of the stimulus, and the rule that adapts the step.
#
# For the sizes between this and sato-800, change only the nodes:
#   myoscale run sato-100.yaml --set "tissue.nodes=[400, 400]"
title: A paced sheet of 100 x 100 Luo-Rudy cells
kind: tissue
duration: 3 s
dt: 0.1 ms
adaptive: {shortest: 0.01 ms}
diffusion_substeps: 4

cell:
  model: luo-rudy-1991
  set: {G_Na: 16 mS/cm^2, G_K: 0.423 mS/cm^2, G_si: 0.02 mS/cm^2}

tissue:
  nodes: [100, 100]
  spacing: 0.015 cm
  diffusion: 0.0005 cm^2/ms
  walls: nodes

stimuli:
  - nodes: {x: [0, 9], y: [0, 9]}
    duration: 2 ms
    strength: 40 A/F
    period: 150 ms

probes:
  paced: {node: [0, 0]}
  away: {node: [90, 90]}
