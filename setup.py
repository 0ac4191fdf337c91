"""The parts of the build that pyproject.toml can't state: the package map and the C kernels."""

from glob import glob

from setuptools import Extension, find_packages, setup

kernels = Extension(
    "stega_core.model._kernels",
    sources=sorted(glob("stega_core/model/kernels/*.c")),
    depends=sorted(glob("stega_core/model/kernels/*.h")),
    # A fused multiply-add rounds once where the format rounds twice, so contraction stays off.
    extra_compile_args=[
        "-O3",
        "-pthread",
        "-ffp-contract=off",
        "-fno-math-errno",
        "-fno-trapping-math",
        "-fstrict-overflow",  # Python's own flags say otherwise, and loops then stay scalar.
        "-falign-loops=64",
        "-g0",
    ],
    extra_link_args=["-pthread"],
    libraries=["m"],
    optional=True,  # Without a compiler the package installs, and runs on the torch reference.
)

setup(
    packages=[
        *find_packages(include=["bot*", "stega_core*", "stega_lab*"]),
        "stega_migrations",
        "stega_migrations.versions",
        "stega_web",
    ],
    package_dir={"stega_migrations": "migrations", "stega_web": "web"},
    package_data={
        "": ["py.typed", "*.json", "*.mako", "*.sql", "*.tsv", "*.txt", "locales/*.po"],
        "stega_core.model": ["kernels/*.[ch]"],
        "stega_web": ["src/**/*"],
    },
    ext_modules=[kernels],
)
