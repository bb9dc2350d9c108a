"""For tests that change a checkpoint on purpose."""

import zlib

import h5py


def reseal(path):
    """Gives the file the checksum of its present content."""
    with h5py.File(path) as file:
        at = file["checksum"].id.get_offset()
    whole = bytearray(path.read_bytes())
    whole[at : at + 4] = bytes(4)
    whole[at : at + 4] = zlib.crc32(whole).to_bytes(4, "little")
    path.write_bytes(whole)
