# The power that the heart absorbs in a torso, from a plane wave at the 128 MHz of a 3 T scanner
#
#   myoscale example heart-sar > heart-sar.yaml
#   myoscale run heart-sar.yaml
#
# The phantom is muscle under fat, with the built-in human ventricles in blood. This is for
# research: it is no test of compliance.
title: SAR in the ventricles
kind: fdtd
duration: 40 ns
spacing: 4 mm
size: [440 mm, 320 mm, 440 mm]     # with 40 mm of absorbing layer on each side
frequencies: 128 MHz
objects:
  - {material: fat, cylinder: {radius: [160 mm, 100 mm]}, box: {z: [60 mm, 380 mm]}}
  - {material: muscle, cylinder: {radius: [148 mm, 88 mm]}, box: {z: [72 mm, 368 mm]}}
  - {material: blood, sphere: {centre: [240 mm, 140 mm, 260 mm], radius: [42 mm, 30 mm, 40 mm]}}
  - {material: heart, anatomy: {ventricles: human}, centre: [240 mm, 140 mm, 248 mm]}
plane_wave: {towards: +y, electric: z, amplitude: 100 V/m}
probes:
  ventricle: {at: [240 mm, 140 mm, 248 mm]}
