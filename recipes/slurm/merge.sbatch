#!/usr/bin/env bash
# Merges the shards for grade.sh: merge.sbatch MERGE_COMMAND...
#SBATCH --job-name=merge
#SBATCH --mem-per-cpu=2G
#SBATCH --time=0:30:00
#SBATCH --kill-on-invalid-dep=yes
exec "$@"
