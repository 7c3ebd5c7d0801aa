#!/bin/sh
# Runs ptxas after giving each kernel the register limit that it asks for in a comment. Clang has no way to pass such a
# limit on for a bare kernel. A kernel that calls a function gets none, as ptxas fails if that function needs more.
set -eu
for argument; do
  case $argument in
    *.s | *.ptx)
      awk '/\.entry / { in_kernel = 1; limit = ""; count = 0 }
        !in_kernel { print; next }
        { lines[count++] = $0 }
        $2 == "most_registers" { limit = ".maxnreg " $3 }
        $1 ~ /^call/ { limit = "" }
        /^}$/ {
          for (i = 0; i < count; ++i) {
            if (lines[i] == "{" && in_kernel) { print limit; in_kernel = 0 }
            print lines[i]
          }
        }' "$argument" >"$argument.limited"
      mv "$argument.limited" "$argument"
      ;;
  esac
done
exec "@cuda@/bin/ptxas" "$@"
