# A spark in the fragmented RyR map of a failing heart, to set against a healthy one
#
#   myoscale example failing > failing.yaml
#   myoscale run failing.yaml --out failing
#   myoscale run failing.yaml --out healthy --set planes.0.grow=healthy
#
# Both have about 70 RyRs in a square micrometre, but the failing map has them in more and smaller
# clusters. Each seed grows another map.
title: A spark in a grown map
kind: sparks
duration: 30 ms
size: [2.4 um, 2.4 um, 1.8 um]
planes: [{grow: failing}]
trigger: {ryrs: unit}
