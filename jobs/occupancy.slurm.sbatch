#!/bin/bash
#SBATCH --job-name=occupancy
#SBATCH --time=00:15:00
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=1
#SBATCH --mem=4G
#SBATCH --array=0-8
#SBATCH --output=occupancy-%A_%a.out
#SBATCH --gres=gpu:1

# A batch shell may lack the module command.
for init in "$MODULESHOME/init/bash" /etc/profile.d/{lmod,z00_lmod,modules}.sh; do
    # shellcheck source=/dev/null
    command -v module >/dev/null || [[ ! -r $init ]] || source "$init"
done

set -eo pipefail
jobkit_build=''
trap 'rm -rf "$jobkit_build" || true' EXIT

if module is-avail gcc 2>/dev/null; then module load gcc
elif module is-avail GCC 2>/dev/null; then module load GCC; fi
if module is-avail cmake 2>/dev/null; then module load cmake
elif module is-avail CMake 2>/dev/null; then module load CMake; fi
if module is-avail cuda 2>/dev/null; then module load cuda
elif module is-avail CUDA 2>/dev/null; then module load CUDA; fi

sweep=(1000 10000 100000 300000 1000000 3000000 10000000 30000000 100000000)
export sweep_size="${sweep[SLURM_ARRAY_TASK_ID % 9]}"

export OMP_NUM_THREADS="${SLURM_CPUS_PER_TASK:-1}"

# Built where every node of the job can see it.
jobkit_source=src/programs
[[ -f $jobkit_source/CMakeLists.txt ]] || jobkit_source=../src/programs # from the job file's folder
jobkit_build=$(mktemp -d "$PWD/.jobkit-build.XXXXXX")
{
    cmake -S "$jobkit_source" -B "$jobkit_build" -DCMAKE_BUILD_TYPE=Release &&
        cmake --build "$jobkit_build" --target gpu-bench --parallel 1
} >"$jobkit_build/log" 2>&1 || { cat "$jobkit_build/log"; false; }
PATH=$(find "$jobkit_build" -name CMakeFiles -prune -o -type f -executable -printf %h:)$PATH

gpu-bench add --size "${sweep_size}" --json
