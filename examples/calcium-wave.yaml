# A calcium wave through 3 x 3 x 2 um of an overloaded cell, after Chai et al. (2015)
#
#   myoscale example calcium-wave > wave.yaml
#   myoscale run wave.yaml
#
# The largest release unit is fired, and the others follow. With --set set={} the cell is healthy
# and the spark stays near where it began. --set preset=chai --set set={} has the paper's values.
title: A calcium wave in a Z-plane
kind: sparks
duration: 24 ms
size: [3 um, 3 um, 2 um]
set: {s0: 2000 uM, K_a: 8 uM}
planes: [{grow: healthy}]
trigger: {ryrs: unit}
scan: {along: x}
record: {fields_every: 2 ms}
