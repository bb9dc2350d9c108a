# The same overloaded cells as a disc in a sheet, where an ectopic beat needs far more of them
#
# In a sheet the patch loses current on every side. This disc of 2,828 cells fires a beat that
# spreads as an ellipse along the fibres; with a radius of 2.2 mm it makes only a depolarisation.
# docs/ectopic-beats.md explains the settings.
title: An ectopic beat in a sheet
kind: tissue
duration: 220 ms
dt: 0.025 ms               # the dyad cells take their own step of 0.05 ms
seed: 1

cell: {model: ten-tusscher-2006}
tissue:
  nodes: [150, 90]
  spacing: 0.1 mm
  diffusion: {along: 55 cm/s, across: 22 cm/s}

regions:
  - name: patch
    sphere: {centre: [6 mm, 4.5 mm, 0.05 mm], radius: 3 mm}
    cell:
      model: dyad
      dyads: [4, 4, 4]
      set: {iso: true, K_open: 3 uM}
      scale: {INaCa: 2}

stimuli: []
probes:
  patch: {node: [60, 45]}
  far: {node: [145, 45]}
