# A calcium wave that jumps from one Z-plane to the next, along four sarcomeres
#
#   myoscale example sarcomeres > sarcomeres.yaml
#   myoscale run sarcomeres.yaml
#
# The walls act as mirrors, so this stands for a flat front in a regular array of release units.
# The cell is overloaded and its RyRs are sensitised. The summary has the wave's speed.
title: A wave across sarcomeres
kind: sparks
duration: 120 ms
size: [720 nm, 720 nm]     # and 1.8 um for each plane
set: {s0: 2000 uM, K_a: 3 uM}
planes: [{count: 4, ryrs: {x: [8, 14], y: [8, 14]}}]
trigger: {ryrs: all}       # of the first plane
