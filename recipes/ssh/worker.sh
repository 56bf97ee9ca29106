#!/bin/sh
# Grades one shard for grade.sh: worker.sh RUN FOLDER GRADE_COMMAND...
run=$1 folder=$2
shift 2
"$@" --output "$folder"
status=$?
# A judge error is worth a try on another host, but if it stays, the other marks are still wanted.
case $status in 0 | 3) echo "$run" >"$folder/run" ;; esac
exit "$status"
