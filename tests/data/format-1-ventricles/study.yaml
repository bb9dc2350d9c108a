kind: tissue
duration: 8 ms
dt: 0.1 ms
adaptive: true
cell:
  model: luo-rudy-1991
  scale:
    IK:
      gradient: depth
      from: 1
      to: 1.5
  set: {}
tissue:
  anatomy:
    ventricles: rabbit
    fibres: {endo: 60 deg, epi: -60 deg}
  spacing: 2 mm
  diffusion: {along: 200 cm/s, across: 1 mm^2/ms}
  walls: faces
regions:
- depth: [0, 0.3]
  cell:
    scale:
      Isi: 0.5
      IK:
        gradient: depth
        from: 1
        to: 1.5
    model: luo-rudy-1991
    set: {}
  diffusion: 2 mm^2/ms
  dt: 0.1 ms
- depth: [0.5, 1]
  fibrosis:
    fraction: 0.1
    pattern: patchy
    size: 1 mm
stimuli:
- sphere: {centre: apex, radius: 6 mm}
  start: 0 ms
  duration: 0.5 ms
  strength: 80 A/F
  count: 1
probes:
  tip:
    at: apex
ecg:
  leads: standard
  every: 2 ms
  conductivity_ratio: 1
record:
  every: 2 ms
  fields_every: 8 ms
  fields_format: vtkhdf
  movie_every: off
  activation_level: 0 mV
  repolarisation_level: -70 mV
checkpoint: true
seed: 1
precision: mixed
diffusion_substeps: 1
