#!/bin/sh
# Compiles C# with the newest .NET SDK, into main.dll in the folder that the first argument names.
# `dotnet build` would need a project file, and takes several times as long.
set -eu
out=$1
shift

newest() {
    printf '%s\n' "$@" | sort -V | tail -n 1
}

root=$(dirname "$(readlink -f "$(command -v dotnet)")")
compiler=$(newest "$root"/sdk/*/Roslyn/bincore/csc.dll)
assemblies=$(newest "$root"/packs/Microsoft.NETCore.App.Ref/*/ref/net*)
if [ ! -f "$compiler" ]; then
    echo "$root has no .NET SDK" >&2
    exit 1
fi

# A project made by `dotnet new console` has these without naming them.
printf 'global using %s;\n' System System.Collections.Generic System.IO System.Linq \
    System.Threading System.Threading.Tasks >.usings.cs
printf '"-r:%s"\n' "$assemblies"/*.dll >.references
printf '{"runtimeOptions":{"rollForward":"Major","framework":{"name":"Microsoft.NETCore.App","version":"%s.0"}}}' \
    "${assemblies##*/net}" >"$out/main.runtimeconfig.json"
exec dotnet "$compiler" -nologo -unsafe -utf8output -out:"$out/main.dll" @.references .usings.cs "$@"
