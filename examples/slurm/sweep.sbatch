#!/usr/bin/env bash
# One task of a sweep that is split over a job array; `submit` queues them. It takes a folder, and then what
# `gtune sweep` takes. Outside an array it merges the tasks' results and names the winners.
#SBATCH --job-name=gtune
set -euo pipefail
folder=$1
shift

if [[ -n ${SLURM_ARRAY_TASK_ID:-} ]]; then
  exec gtune sweep "$@" --shard slurm --db "$folder/shard-$SLURM_ARRAY_TASK_ID.db"
fi
gtune import "$folder"/shard-*.db --db "$folder/results.db"
exec gtune sweep "$@" --shard finish --db "$folder/results.db"
