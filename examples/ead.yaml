# An early afterdepolarisation (EAD) under 85 % block of IKr
#
# Repolarisation stalls near -16 mV, the L-type current returns, and the voltage rises again to a
# second peak near 690 ms. With `--set cell.scale.IKr=0.2` the beat is long but has no EAD.
title: An EAD under IKr block
kind: cell
duration: 1800 ms

cell:
  model: dyad
  dyads: [100, 1, 1]       # one row of dyads is a sample of the same cell, at 1 % of the cost
  start: standard
  set:
    iso: false             # with iso on, even 50 % block keeps the cell from repolarising
    t_ref: 1900 ms         # keeps the overloaded cell from releasing calcium again by itself
  scale:
    IKr: 0.15              # a factor on the conductance

stimuli:
  - {start: 50 ms, duration: 0.5 ms, strength: 80 A/F}
