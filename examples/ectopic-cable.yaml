# Spontaneous calcium release in a patch of dyad cells fires a beat along an ordinary cable
#
# There is no stimulus. The RyRs of the overloaded cells recover at 45 ms, and each cell then
# releases its calcium at a moment of its own. The exchanger turns that into an inward current, and
# the cells around the patch drain it. These 60 cells fire a beat that reaches `far`; with
# --set 'regions.0.nodes.x=[88, 111]', 24 cells make only a delayed afterdepolarisation.
# docs/ectopic-beats.md has the probability by size.
title: An ectopic beat in a cable
kind: tissue
duration: 500 ms
dt: 0.025 ms               # the dyad cells take their own step of 0.05 ms
seed: 1

cell: {model: ten-tusscher-2006}
tissue:
  nodes: [200]
  spacing: 0.1 mm          # the length of a myocyte
  diffusion: 55 cm/s

regions:
  - name: patch
    nodes: {x: [70, 129]}
    cell:
      model: dyad
      dyads: [4, 4, 4]                 # a small sample of each cell
      set: {iso: true, K_open: 3 uM}   # RyRs more sensitive than the usual 5 uM
      scale: {INaCa: 2}                # as in heart failure

stimuli: []
probes:
  patch: {node: [100]}
  far: {node: [195]}
