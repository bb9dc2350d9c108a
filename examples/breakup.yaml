# A spiral wave that breaks up into many, as in fibrillation
#
# This is the example "spiral" with more slow inward current. The action potential is longer, and
# depends more steeply on the rest before it, so fronts run into tissue that has not recovered and
# break. The report counts the tips. In a longer run their number rises and falls, at times to one.
title: Spiral breakup
kind: tissue
duration: 900 ms
dt: 0.1 ms
adaptive: true
diffusion_substeps: 4

cell:
  model: luo-rudy-1991
  set: {G_Na: 16 mS/cm^2, G_K: 0.423 mS/cm^2, G_si: 0.052 mS/cm^2}

tissue:
  nodes: [400, 400]
  spacing: 0.15 mm
  diffusion: 0.05 mm^2/ms

stimuli:
  - nodes: {x: [0, 4]}           # a plane wave from the left edge
    duration: 2 ms
    strength: 40 A/F
  - nodes: {y: [0, 199]}         # then the lower half, as that wave's back passes the centre
    trigger: {probe: centre, falls_below: -70 mV}
    voltage: 0 mV

probes:
  centre: {node: [200, 200]}
  corner: {node: [360, 360]}
