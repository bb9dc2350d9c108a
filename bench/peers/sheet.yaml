# A wave that spreads from the corner of a sheet, with the spacing and diffusion of Sato et al. (2009)
title: Luo-Rudy sheet
kind: tissue
duration: 20 ms
dt: 0.01 ms

cell:
  model: luo-rudy-1991

tissue:
  nodes: [256, 256]
  spacing: 0.15 mm
  diffusion: 0.05 mm^2/ms
  walls: nodes             # as Finitewave's stencil for isotropic tissue has them

stimuli:
  - nodes: {x: [0, 9], y: [0, 9]}
    start: 0 ms
    duration: 1 ms
    strength: 80 A/F

probes:
  near: {node: [15, 0]}
  diagonal: {node: [25, 25]}
  far: {node: [45, 0]}
