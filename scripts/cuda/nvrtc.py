"""Compiles CUDA C++ on standard input to PTX on standard output: nvrtc.py LIBRARY NAME OPTION..."""

import ctypes
import sys


def main(library: str, name: str, *options: str) -> int:
    nvrtc = ctypes.CDLL(library)
    program = ctypes.c_void_p()

    def read(what: str) -> bytes:
        size = ctypes.c_size_t()
        getattr(nvrtc, f"nvrtcGet{what}Size")(program, ctypes.byref(size))
        text = ctypes.create_string_buffer(size.value)
        getattr(nvrtc, f"nvrtcGet{what}")(program, text)
        return text.value

    source = sys.stdin.buffer.read()
    flags = (ctypes.c_char_p * len(options))(*(option.encode() for option in options))
    status = nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, name.encode(), 0, None, None)
    status = status or nvrtc.nvrtcCompileProgram(program, len(options), flags)
    log = read("ProgramLog")
    # A warning fails the build too.
    if status or log.strip():
        sys.stderr.buffer.write(log or f"NVRTC failed with status {status}\n".encode())
        return 1
    sys.stdout.buffer.write(read("PTX"))
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
