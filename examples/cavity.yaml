# The resonances of a metal box with a block of dielectric in it
#
#   myoscale example cavity > cavity.yaml
#   myoscale run cavity.yaml
#
# A short pulse of current rings it. With --set objects=[] it is empty, and its lowest resonance
# is the textbook's 2,399.5 MHz.
title: A loaded cavity
kind: fdtd
duration: 100 ns
spacing: 2.5 mm
size: [100 mm, 80 mm, 60 mm]
walls: conducting
materials:
  ceramic: {permittivity: 4}
objects:
  - {material: ceramic, box: {x: [20 mm, 60 mm], y: [20 mm, 50 mm], z: [0 mm, 30 mm]}}
waveform: {frequency: 2 GHz}
sources:
  - {at: [70 mm, 25 mm, 40 mm], along: z, current: 1 mA}
  - {at: [15 mm, 60 mm, 20 mm], along: x, current: 1 mA}
probes:
  inside: {at: [35 mm, 57.5 mm, 42.5 mm]}
