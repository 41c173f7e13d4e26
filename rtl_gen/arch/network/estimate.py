"""What the network's units will take on an FPGA."""

import numpy as np

from pysim.arch.network.readout import WORD_BITS
from pysim.arch.network.size import NetworkSize
from pysim.arch.network.units import Network, UnitKind
from rtl_gen.lib.estimate import Estimate, clock_rate

_MAPPING = 1.1


def network_estimate(network: Network, family: str) -> Estimate:
    """Synthesis keeps only the units below a root, since no other can ever turn on."""
    lower, upper = network.links
    live = np.zeros(network.size, dtype=np.bool_)
    live[network.end_links.lower] = True
    while not live[below := lower[live[upper]]].all():
        live[below] = True
    from_below = np.bincount(upper, minlength=network.size)[live]
    from_above = np.bincount(lower[live[upper]], minlength=network.size)[live]
    units = int(np.ceil((from_below - 1).clip(0) / 3).sum() + np.ceil(from_above / 3).sum())
    sent = int((live & (network.kinds != UnitKind.MATCH)).sum())
    inputs = int((live & (network.kinds == UnitKind.TERMINAL)).sum()) + network.max_len
    control = Estimate(lut=100, ff=2 * WORD_BITS + sent // WORD_BITS)
    luts = round(_MAPPING * (units + inputs + 0.7 * sent))
    return control + Estimate(luts, 2 * int(live.sum()) + inputs, mhz=clock_rate(150, family))


def network_estimate_by_size(size: NetworkSize, family: str) -> Estimate:
    return Estimate(2 * size.units + size.links // 3, 2 * size.units, mhz=clock_rate(150, family))
