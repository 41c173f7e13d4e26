"""A generated parser in a LiteX SoC, where software sends it bytes and reads its verdicts.

    python examples/embedding/litex_soc.py

`Parser` has LiteX's streams, so it can as well stand behind LiteEth or a DMA engine. This script
builds the SoC's Verilog, and plays the processor's part on its Wishbone bus in Icarus.
"""

import contextlib
import logging
import subprocess
import tempfile
from pathlib import Path

from litex.build.generic_platform import Pins
from litex.build.sim import SimPlatform
from litex.gen import LiteXModule
from litex.soc.integration.soc_core import SoCMini
from litex.soc.interconnect import stream, wishbone
from litex.soc.interconnect.csr import CSRStatus, CSRStorage
from migen import ClockDomain, ClockSignal, Constant, If, Instance, ResetSignal

import parsegate

HERE = Path(__file__).parent


class Parser(LiteXModule):
    """A bundle of width 1. Bytes go into `sink`, and a status for each line leaves `source`."""

    def __init__(self, platform, bundle):
        self.sink = sink = stream.Endpoint([("data", 8)])
        self.source = source = stream.Endpoint([("data", 8)])
        self.specials += Instance(
            bundle.manifest.name,
            i_clk=ClockSignal(),
            i_rst=ResetSignal(),
            i_s_axis_tdata=sink.data,
            i_s_axis_tuser=Constant(0, 2),
            i_s_axis_tlast=sink.last,
            i_s_axis_tvalid=sink.valid,
            o_s_axis_tready=sink.ready,
            o_m_axis_tdata=source.data,
            o_m_axis_tlast=source.last,
            o_m_axis_tvalid=source.valid,
            i_m_axis_tready=source.ready,
        )
        for name in bundle.manifest.sources:
            platform.add_source(str(bundle.folder / name))


class Checker(LiteXModule):
    """Software writes text to `byte`, and reads how many lines were `good` and `bad`.

    The core takes a byte a clock while its results are taken, so no write ever has to wait.
    """

    def __init__(self, platform, bundle):
        self.byte = CSRStorage(8, name="byte")
        self.good = CSRStatus(16, name="good")
        self.bad = CSRStatus(16, name="bad")
        self.parser = parser = Parser(platform, bundle)
        self.comb += [
            parser.sink.data.eq(self.byte.storage),
            parser.sink.valid.eq(self.byte.re),
            parser.source.ready.eq(1),
        ]
        accepted = parser.source.data == int(parsegate.Status.ACCEPT)
        good, bad = self.good.status, self.bad.status
        self.sync += If(parser.source.valid, If(accepted, good.eq(good + 1)).Else(bad.eq(bad + 1)))


class SoC(SoCMini):
    """In place of a processor, it has a Wishbone port for the test bench."""

    def __init__(self, bundle):
        bus = wishbone.Interface(data_width=32, address_width=32, addressing="word")
        pins = [("clk", 0, Pins(1)), ("rst", 0, Pins(1)), *bus.get_ios("bus")]
        platform = SimPlatform("SIM", pins, name="soc")
        self.cd_sys = ClockDomain("sys")
        self.comb += self.cd_sys.clk.eq(platform.request("clk"))
        self.comb += self.cd_sys.rst.eq(platform.request("rst"))
        super().__init__(platform, clk_freq=int(100e6), with_ctrl=False)
        self.bus.add_master(name="bench", master=bus)
        self.comb += bus.connect_to_pads(platform.request("bus"), mode="slave")
        self.checker = Checker(platform, bundle)


def main():
    logging.disable(logging.INFO)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        bundle = parsegate.generate(HERE.parent / "json.abnf", folder / "json", delimiter=0x0A)
        soc = SoC(bundle)
        with contextlib.chdir(folder):  # LiteX writes its memories' contents there.
            soc.platform.get_verilog(soc, name="soc").write("soc.v")
        sources = [HERE / "litex_soc_tb.v", folder / "soc.v"]
        sources += [path for path, *_ in soc.platform.sources]
        base = f"-Plitex_soc_tb.CHECKER={soc.csr.regions['checker'].origin}"
        subprocess.run(["iverilog", base, "-o", folder / "soc", *sources], check=True)
        subprocess.run(["vvp", "-n", "soc"], cwd=folder, check=True)


if __name__ == "__main__":
    main()
