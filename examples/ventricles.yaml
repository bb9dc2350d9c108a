# Rabbit ventricles paced at the apex every 150 ms, with their 12-lead ECG
#
# From Sato et al. (2009): Luo-Rudy cells in rabbit ventricles with rotating fibres, a step that
# adapts between 0.01 and 0.1 ms, and pacing at the apex every 150 ms.
# Our choices: the idealised shape, the three conductances, the diffusivities, the stimulus and the
# ECG's electrodes. Our grid is coarser than theirs, and a wave across the fibres runs at 21 cm/s
# where a fine grid gives 32. For their grid, of 2 million nodes, and their duration, add:
#   --set tissue.spacing=0.15mm --set diffusion_substeps=6 --set duration=3s
title: Ventricles paced at the apex
kind: tissue
duration: 600 ms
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
  - sphere: {centre: apex, radius: 2 mm}
    duration: 2 ms
    strength: 40 A/F
    period: 150 ms

probes:
  apex: {at: apex}
  left_wall: {at: [27 mm, 11.5 mm, 22 mm]}

record: {activation_level: -40 mV}   # with so little sodium current, some peaks stay below 0 mV
ecg: {leads: standard}
