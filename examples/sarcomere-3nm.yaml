# The whole sarcomere of Chai et al. (2015) in 8 billion voxels of 3 nm, for a cluster
#
#   myoscale example sarcomere-3nm > sarcomere.yaml
#   myoscale check sarcomere.yaml --ranks 64 --threads 32
#
# Ranks take slabs along z, so use one for each node, with threads for its cores.
title: A sarcomere at 3 nm
kind: sparks
preset: chai
scheme: uniform
duration: 7 ms
voxel: 3 nm
voxels: [3456, 3456, 672]
planes: [{grow: healthy}]
checkpoint: {every: 0.5 ms}
