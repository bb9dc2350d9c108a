# One beat of one cell, at a fixed step that a solver with error control does not need
title: ten Tusscher cell
kind: cell
duration: 1000 ms
dt: 0.01 ms

cell:
  model: ten-tusscher-2006

stimuli:
  - start: 1 ms
    duration: 1 ms
    strength: 52 A/F
