"""The Arm kernels, cross-compiled and run under QEMU.

On Debian this needs qemu-user, gcc-aarch64-linux-gnu and libc6-dev-arm64-cross.
"""
