#!/bin/bash

set -eo pipefail

export OMP_NUM_THREADS=1

exit 5
