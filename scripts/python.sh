#!/bin/sh
# sh python.sh VERSION FOLDER
# Leave that Python at FOLDER/bin/python: the machine's own, conda-forge's, or uv's.
set -eu
version=$1
folder=$2
if "python$version" -c '' 2>/dev/null; then
    "python$version" -m venv --without-pip "$folder"
elif command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$folder" --override-channels -c conda-forge \
        "python=$version"
else
    .venv/bin/uv venv --quiet --python "$version" "$folder"
fi
