# The demo slab, with its centre cell over three steady beats
#
# The same 72 full cells as `slab`, for four times as long. The centre cell also writes its
# 10,000 dyads as 3D frames for ParaView.
title: Three beats of a slab of full cells
kind: tissue
duration: 1500 ms

cell:
  model: dyad
  dyads: [100, 10, 10]
  # The published cell is overloaded with calcium, and fires by itself soon after its RyRs recover.
  # The beats are steady because the next stimulus comes first.
  set: {t_ref: 475 ms}

tissue:
  nodes: [8, 3, 3]
  spacing: 0.5 mm
  diffusion: 0.2 mm^2/ms

stimuli:
  - nodes: {x: [0, 0], y: [0, 1], z: [0, 1]}
    start: 10 ms
    duration: 1 ms
    strength: 80 A/F
    period: 500 ms
    count: 3

probes:
  centre: {node: [4, 1, 1], dyads_every: 10 ms}
