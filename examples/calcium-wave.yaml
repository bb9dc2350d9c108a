# A calcium wave through 3 x 3 x 2 um of an overloaded cell, after Chai et al. (2015)
#
#   myoscale example calcium-wave > wave.yaml
#   myoscale run wave.yaml
#
# The largest release unit is fired, and all the others follow. For the paper's own values, add
# --set preset=chai --set set={}
title: A calcium wave in a Z-plane
kind: sparks
duration: 24 ms
seed: 8
size: [3 um, 3 um, 2 um]
set: {s0: 2000 uM, K_a: 3 uM}
planes: [{grow: healthy}]
trigger: {ryrs: unit}
scan: {along: x}
record: {fields_every: 2 ms}
