# The exact chance of a spark in a cluster of 60 RyRs, after a pulse of calcium
#
#   myoscale example ryr-cluster > cluster.yaml
#   myoscale run cluster.yaml
#
# Nothing is sampled: the run solves for the probability of each of the cluster's 39,711 states.
title: A spark in a cluster of RyRs
kind: markov
chain:
  family: ryr-cluster
  channels: 60
  scheme:                  # Keizer and Levine (1996); rates are per second, at 1 uM
    states: [C1, O1, O2, C2]
    open: [O1, O2]
    moves:
      - {from: C1, to: O1, rate: 1500, calcium_power: 4}
      - {from: O1, to: C1, rate: 28.8}
      - {from: O1, to: O2, rate: 1500, calcium_power: 3}
      - {from: O2, to: O1, rate: 385.9}
      - {from: O1, to: C2, rate: 1.75}
      - {from: C2, to: O1, rate: 0.1}
  c_inf:                   # the calcium while all are closed
    - {from: 0 ms, c: 0.1 uM}
    - {from: 10 ms, c: 0.3 uM}
    - {from: 20 ms, c: 0.1 uM}
  c_star: 0.012 uM         # what each open channel adds
  spark_threshold: 30
times: [20 ms, 40 ms, 60 ms, 100 ms]
