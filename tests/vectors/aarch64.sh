#!/usr/bin/env bash
# Checks the frozen vectors on an emulated Arm CPU: Debian's Python, Arm wheels and the kernels.
# Run it as root on Debian 12, in the tests' environment, after the tests have cached the models.
set -euo pipefail
repository=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

dpkg --add-architecture arm64
apt-get update -qq
apt-get install -y -qq qemu-user-static gcc-aarch64-linux-gnu
apt-get download -qq {python3.11-minimal,libpython3.11-{minimal,stdlib},libc6,libgcc-s1}:arm64 \
    {libstdc++6,libexpat1,zlib1g,libffi8,libssl3,libbz2-1.0,liblzma5}:arm64
for package in *.deb; do dpkg -x "$package" root; done
pip install -q --target site --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 \
    --python-version 3.11 --only-binary :all: --no-deps -c "$repository/constraints.txt" \
    numpy tokenizers cryptography cffi platformdirs

cp -r "$repository"/{stega_core,tests} .
rm -f stega_core/model/*.so
aarch64-linux-gnu-gcc -O3 -pthread -ffp-contract=off -fno-math-errno -fno-trapping-math \
    -shared -fPIC stega_core/model/kernels/*.c -lm -o stega_core/model/_kernels.so
PYTHONPATH=site qemu-aarch64-static -cpu neoverse-n1 -L root root/usr/bin/python3.11 -m tests.vectors portable
