# One spiral wave in a sheet of Luo-Rudy cells, started by cross-field stimulation
#
# The second stimulus crosses the back of the first wave. Its front can enter only the tissue that
# has recovered, so it has a free end, which curls up. With so little slow inward current the action
# potential is short, and the spiral meanders but stays whole. The report plays it as a movie.
title: One spiral wave
kind: tissue
duration: 1.5 s
dt: 0.1 ms
adaptive: true
diffusion_substeps: 4

cell:
  model: luo-rudy-1991
  set: {G_Na: 16 mS/cm^2, G_K: 0.423 mS/cm^2, G_si: 0.02 mS/cm^2}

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
