# Calcium waves and a delayed afterdepolarisation (DAD) once pacing stops
#
# The published cell is overloaded with calcium. After the last of five beats its RyRs recover, a
# chance opening starts a spark, and the spark spreads from dyad to dyad. Look for slanted fronts
# in the line scan after 2500 ms, and for a few mV of depolarisation as the exchanger removes
# their calcium. Try other seeds: the waves come at other times and places.
title: Calcium waves and a DAD
kind: cell
duration: 4000 ms
seed: 1

cell:
  model: dyad
  dyads: [100, 1, 1]       # one row; in [100, 10, 10] the waves are enough to trigger a beat
  start: standard          # the published initial state, in which the RyRs are ready at once
  set: {iso: true, t_ref: 475 ms}

stimuli:
  - {start: 50 ms, duration: 0.5 ms, strength: 80 A/F, period: 500 ms, count: 5}
