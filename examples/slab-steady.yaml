# The demo slab over three steady beats of its centre cell
#
# The same 72 full cells as `slab`, paced three times at 500 ms, which takes four times as long.
# The centre cell also records its dyads as 3D frames for ParaView.
kind: tissue
# The published cell is overloaded with calcium: left unpaced, it fires by itself soon after its
# RyRs recover, some 500 ms after the stimulus.
duration: 1500 ms

cell:
  model: dyad
  dyads: [100, 10, 10]

tissue:
  nodes: [8, 3, 3]
  spacing: 0.5 mm
  diffusion: 0.2 mm^2/ms

stimuli:
  - nodes: {x: [0, 0], y: [0, 1], z: [0, 1]}    # an axis that is left out means all of it
    start: 10 ms
    duration: 1 ms
    strength: 80 A/F

probes:
  centre: {node: [4, 1, 1]}
  far: {node: [7, 2, 2]}

record:
  every: 1 ms              # rows of traces/centre.csv and traces/far.csv
  fields_every: 1 ms       # frames of the voltage everywhere
