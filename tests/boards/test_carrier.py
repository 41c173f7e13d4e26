import pytest

import parsegate
from parsegate import mdn
from parsegate.hardware import design
from pysim.wire.protocol import Beat, carried
from rtl_gen.host.carrier import carrier
from rtl_gen.mdn.design import MdnDesign
from rtl_gen.sim.exchange import simulate


def forest_design():
    return design(parsegate.loads("S -> S S | 'a'", "cfg"), arch="network", max_len=3)


def mdn_design():
    return MdnDesign(mdn.load_model("paper").rules, 4)


@pytest.mark.parametrize(
    ("make", "decided"), [(forest_design, "answered"), (mdn_design, "finished")]
)
def test_cycles_run_until_the_core_has_decided(make, decided):
    hardware, requests = make(), [[Beat(0)] * 3]
    [exchange] = simulate(hardware, requests, "amaranth")
    assert exchange.answered < exchange.finished
    cycles = getattr(exchange, decided) - exchange.started
    assert list(carrier(hardware, "amaranth")(requests)) == [(exchange.response, cycles)]
    [(response, uncounted)] = carrier(hardware)(requests)
    assert (list(response), uncounted) == (exchange.response, None)


def test_an_item_is_answered_before_the_next_is_read():
    lengths = iter([1, 2])
    answers = carried(carrier(forest_design()), lengths, lambda length: [Beat(0)] * length)
    assert (next(answers)[0], list(lengths)) == (1, [2])
