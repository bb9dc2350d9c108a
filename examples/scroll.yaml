# A scroll wave in rabbit ventricles, with the ECG of a tachycardia
#
# From Sato et al. (2009): Luo-Rudy cells in rabbit ventricles with rotating fibres, the adaptive
# step, and re-entry that is started by cross-field stimulation and followed for 1 s.
# Our choices: those of the example "ventricles", and the places and timing of the two stimuli. The
# second cuts the back of the first wave in the left wall only, so that one scroll forms there.
title: A scroll wave in the ventricles
kind: tissue
duration: 1 s
dt: 0.1 ms
adaptive: {shortest: 0.01 ms}
diffusion_substeps: 2

cell:
  model: luo-rudy-1991
  set: {G_Na: 16 mS/cm^2, G_K: 0.423 mS/cm^2, G_si: 0.02 mS/cm^2}

tissue:
  anatomy: {ventricles: rabbit}
  spacing: 0.25 mm
  diffusion: {along: 0.1 mm^2/ms, across: 0.03 mm^2/ms}

stimuli:
  - box: {y: [0 mm, 4 mm]}                       # a wave from one side of the heart
    duration: 2 ms
    strength: 40 A/F
  - box: {x: [18 mm, 29 mm], z: [16 mm, 27.5 mm]}  # then the upper left wall, as its back passes
    trigger: {probe: left_wall, falls_below: -70 mV}
    voltage: 0 mV

probes:
  left_wall: {at: [26 mm, 11.5 mm, 16 mm]}
  right_wall: {at: [1 mm, 11.5 mm, 22 mm]}
  apex: {at: apex}

record: {activation_level: -40 mV}   # with so little sodium current, some peaks stay below 0 mV
ecg: {leads: standard}
