#!/bin/bash
#SBATCH --nodes=4 --ntasks-per-node=2 --cpus-per-task=32
#SBATCH --time=24:00:00 --signal=TERM@900
#SBATCH --requeue --open-mode=append

# Usage: sbatch job.sbatch STUDY
# Runs a study to its end, in as many turns in the queue as that takes. See clusters.md.

out=results/job-$SLURM_JOB_ID
export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK OMP_PLACES=cores OMP_PROC_BIND=close

if [ -f "$out/checkpoint.h5" ]; then
    words=(resume "$out")
else
    rm -rf "$out" # left by a turn that was killed before its first checkpoint
    words=(run "$1" --out "$out" --set checkpoint.wall_every="1 h")
fi
srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" --cpu-bind=cores myoscale "${words[@]}"
status=$?

if grep -qs '"status": "interrupted"' "$out/summary.json"; then
    scontrol requeue "$SLURM_JOB_ID"
fi
exit $status
