#!/bin/bash
#SBATCH --job-name=plain
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=1
#SBATCH --output=plain-%j.out

set -eo pipefail
# The exit status, for when the scheduler has forgotten the job. A signal must not leave a 0.
jobkit_record=/home/alice/.local/state/jobkit/jobs/20270104-144756-1kumGI/exit
trap 'exit 143' HUP INT TERM USR1 USR2 XCPU
trap 'echo $? 2>/dev/null >"$jobkit_record" || true' EXIT

export OMP_NUM_THREADS="${SLURM_CPUS_PER_TASK:-1}"

true
