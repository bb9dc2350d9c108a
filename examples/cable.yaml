# A wave along a cable of 64 cells, at about 68 cm/s
#
# Langguth, Lan, Gaur and Cai (2017) report 45.7 cm/s, which the default cell does not give.
# Without its shift of sodium activation it gives 44 cm/s, and needs a wider stimulus:
#   --set cell.set.m_shift=0mV --set 'stimuli.0.nodes.x=[0, 2]'
title: Conduction in a cable
kind: tissue
duration: 450 ms

cell:
  model: dyad
  dyads: [4, 1, 1]         # conduction hardly depends on the number of dyads
  start: standard

tissue:
  nodes: [64, 1, 1]
  spacing: 0.5 mm
  diffusion: 0.2 mm^2/ms

stimuli:
  - nodes: {x: [0, 0]}     # nodes count from 0, and a range includes both ends
    start: 50 ms
    duration: 0.5 ms
    strength: 80 A/F

probes:
  near: {node: [16, 0, 0]}
  far: {node: [48, 0, 0]}
  end: {node: [63, 0, 0]}
