#!/bin/bash
#SBATCH --job-name=selftest
#SBATCH --time=00:20:00
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=2
#SBATCH --mem=4G
#SBATCH --output=selftest-%j.out
#SBATCH --gpus-per-node=1

# A batch shell may lack the module command.
for init in "$MODULESHOME/init/bash" /etc/profile.d/{lmod,z00_lmod,modules}.sh; do
    # shellcheck source=/dev/null
    command -v module >/dev/null || [[ ! -r $init ]] || source "$init"
done

set -eo pipefail
jobkit_build=''
trap 'rm -rf "$jobkit_build" || true' EXIT

module load gcc
module load cmake
module load cuda
module load openmpi

export OMP_NUM_THREADS="${SLURM_CPUS_PER_TASK:-2}"

# Built where every node of the job can see it.
jobkit_source=src/programs
[[ -f $jobkit_source/CMakeLists.txt ]] || jobkit_source=../src/programs # from the job file's folder
jobkit_build=$(mktemp -d "$PWD/.jobkit-build.XXXXXX")
{
    cmake -S "$jobkit_source" -B "$jobkit_build" -DCMAKE_BUILD_TYPE=Release &&
        cmake --build "$jobkit_build" --target selftest --parallel 2
} >"$jobkit_build/log" 2>&1 || { cat "$jobkit_build/log"; false; }
PATH=$(find "$jobkit_build" -name CMakeFiles -prune -o -type f -executable -printf %h:)$PATH

selftest
