kind: markov
chain:
  family: ryr-cluster
  scheme: three-state
  channels: 3
  c_inf:
  - {from: 0 ms, c: 0.5 uM}
  - {from: 2 ms, c: 0.2 uM}
  c_star: 0.025 uM
  spark_threshold: 1
times: [1 ms, 5 ms]
record:
  points: 4
  states: true
checkpoint: true
method: uniformization
tolerance: 1e-10
first_passage: [spark]
initial: 0
