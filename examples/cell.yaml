# One full cell of 10,000 dyads, paced for two beats
#
#   myoscale example cell > cell.yaml
#   myoscale run cell.yaml
#
# Every quantity has a unit. `myoscale check cell.yaml` prints the keys that are left out here,
# and `myoscale models dyad` lists what can be set and scaled.
title: A paced cell
kind: cell
duration: 1000 ms
seed: 1                    # another seed gives another run of the same random channels

cell:
  model: dyad
  dyads: [100, 10, 10]     # along the cell, then across it
  set:
    iso: true              # adrenergic stimulation, as published
    t_ref: 475 ms          # how long a dyad's RyRs stay refractory after it fires

# The published cell is overloaded with calcium, and fires by itself soon after its RyRs recover.
# To pace it more slowly, raise t_ref too: its authors used 0.95 times the period.
stimuli:
  - start: 50 ms
    duration: 0.5 ms
    strength: 80 A/F       # positive depolarises
    period: 500 ms
    count: 2
