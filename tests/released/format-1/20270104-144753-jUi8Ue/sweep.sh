#!/bin/bash
#SBATCH --job-name=sweep
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=1
#SBATCH --array=0-2
#SBATCH --output=sweep-%A_%a.out

set -eo pipefail
# The exit status, for when the scheduler has forgotten the job. A signal must not leave a 0.
jobkit_record=/home/alice/.local/state/jobkit/jobs/20270104-144753-jUi8Ue/exit"$SLURM_ARRAY_TASK_ID"
trap 'exit 143' HUP INT TERM USR1 USR2 XCPU
trap 'echo $? 2>/dev/null >"$jobkit_record" || true' EXIT

sweep=(0 0 2)
export sweep_n="${sweep[SLURM_ARRAY_TASK_ID % 3]}"

export OMP_NUM_THREADS="${SLURM_CPUS_PER_TASK:-1}"

exit "${sweep_n}"
