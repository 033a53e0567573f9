"""What a kernel can ask about the chip that it is recorded for."""

from .enums import nc_version
from .errors import Namespace
from .host import host
from .storage import PSUM_BANK_BYTES


def get_nc_version() -> nc_version:
    return nc_version(host.chosen_chip().generation)


def get_nc_sub_version() -> int:
    return 0


class _TileSize(Namespace):
    pmax = gemm_stationary_fmax = 128
    gemm_moving_fmax = psum_fmax = psum_bank_fmax = bn_stats_fmax = PSUM_BANK_BYTES // 4
    psum_fmax_bytes = psum_bank_fmax_bytes = PSUM_BANK_BYTES
    psum_num_banks = 8
    psum_min_align, sbuf_min_align = 4, 1

    @property
    def sbuf_fmax_bytes(self) -> int:
        return host.chosen_chip().sbuf_bytes

    total_available_sbuf_size = sbuf_fmax_bytes

    @property
    def sbuf_fmax(self) -> int:
        return self.sbuf_fmax_bytes // 4

    @property
    def sbuf_size_bytes(self) -> int:
        return self.pmax * self.sbuf_fmax_bytes


tile_size = _TileSize("nl.tile_size")
