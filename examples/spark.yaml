# One calcium spark from a cluster of 49 RyRs, as a confocal microscope would see it
#
#   myoscale example spark > spark.yaml
#   myoscale run spark.yaml
#
# One RyR is opened, and in nine runs of ten its neighbours follow. For statistics, run it with
# --set seed=2, 3 and so on; for finer voxels, with --set voxel=10nm.
title: One spark
kind: sparks
duration: 100 ms
until_quiet: true
voxel: 30 nm
size: [3.09 um, 3.09 um, 3.75 um]
planes:
  - {z: 1.89 um, ryrs: {x: [48, 54], y: [48, 54]}}   # sites of 30 nm; or file: ryrs.csv
trigger: {ryrs: centre}
scan: {photons: 100}
