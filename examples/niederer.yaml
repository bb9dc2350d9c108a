# The N-version benchmark of Niederer et al. (2011): a 20 x 7 x 3 mm slab of ten Tusscher cells
#
# The nodes, the stimulated cube and the closed outer faces are those of BeatBox's entry. At this
# spacing and step it gives these activation times, in ms, for P1 to P9:
#   1.23  42.73  35.79  55.94  14.13  44.96  37.72  57.15  25.46
# Here they are probes.NAME.activation_ms in summary.json. They are far from converged: as the
# spacing shrinks, P8 tends to about 43 ms.
title: The Niederer benchmark at 0.2 mm
kind: tissue
duration: 70 ms
dt: 0.01 ms

cell:
  model: ten-tusscher-2006       # epicardial

tissue:
  nodes: [101, 36, 16]           # 0.5 mm: [41, 15, 7]; 0.1 mm: [201, 71, 31]
  spacing: 0.2 mm
  diffusion: {along: 0.095298 mm^2/ms, across: 0.012576 mm^2/ms}
  walls: faces

stimuli:
  - nodes: {x: [0, 6], y: [0, 6], z: [0, 6]}     # 0.5 mm: [0, 2]; 0.1 mm: [0, 14]
    duration: 2 ms
    strength: 35.714 A/F         # 50,000 uA/cm^3

probes:                          # the corners and the centre; they move with the nodes
  P1: {node: [0, 0, 0]}
  P2: {node: [0, 35, 0]}
  P3: {node: [100, 0, 0]}
  P4: {node: [100, 35, 0]}
  P5: {node: [0, 0, 15]}
  P6: {node: [0, 35, 15]}
  P7: {node: [100, 0, 15]}
  P8: {node: [100, 35, 15]}
  P9: {node: [50, 17, 7]}
