#!/bin/sh
# Stands in for a C or C++ compiler, and has it build with sanitizers and library assertions.
# With GRADER_LOCAL it also builds the code that a judge leaves out, and warns.
position=-no-pie
for word; do
    shift
    case ${GRADER_LOCAL:+local}$word in
    local-DONLINE_JUDGE | local-DONLINE_JUDGE=* | local-DNDEBUG | local-w) continue ;;
    esac
    case $word in
    -static* | -s | -Wl,-s | -fsanitize=* | -Werror*) continue ;;
    -shared | -c | -E | -S) position= ;;
    esac
    set -- "$@" "$word"
done
# Older sanitizers crash at random if a kernel places the executable in their shadow memory.
set -- ${GRADER_LOCAL:+-Wall -Wextra} "$@" $position -g1 -fno-omit-frame-pointer \
    -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_DEBUG
PATH=${PATH#*:}
exec "${GRADER_COMPILER:-${0##*/}}" "$@" ${GRADER_UNOPTIMISED:+-O0}
