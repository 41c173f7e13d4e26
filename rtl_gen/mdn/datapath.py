"""The pipeline that takes one node a clock: it updates the node and broadcasts it to the lanes."""

from __future__ import annotations

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, enum, memory, wiring
from amaranth.lib.wiring import In, Out

from pysim.mdn.network import DRIVES, LEVELS, START_LEVEL, THRESHOLD
from rtl_gen.lib.fixed import saturate, shape_of, sum_tree
from rtl_gen.lib.words import selected
from rtl_gen.mdn.lane import TOTALS, Lane, LanePlan

STAGES = 9
STEP_GAP = 4  # idle clocks after a pass, for its last sums to reach stage 4 of the next


class Pass(enum.Enum):
    """What one trip over all the nodes does."""

    IDLE = 0
    PRIME = 1  # broadcast the starting levels
    STEP = 2
    LAST_STEP = 3  # also halve or delete, and look for complete exclusions
    RANK = 4  # let each lane count the nodes that are stronger than its own
    CHOOSE = 5  # take the nodes by rank, on every other clock


_STATE = data.StructLayout({"level": LEVELS.bits, "total": TOTALS.bits, "alive": 1})


class MdnDatapath(wiring.Component):
    """`load` stores `beat` as node `count`. `job` enters stage 0 with the node at `position`.

    `level` is valid with `updated`, and `winner` with `won`. `conflict` pulses during a last step
    for a complete exclusion between activated nodes.
    """

    def __init__(self, plan: LanePlan) -> None:
        self.plan = plan
        index = range(plan.wire.nodes)
        self.beat_layout = data.StructLayout({"node": plan.node, "drive": shape_of(DRIVES)})
        super().__init__(
            {
                **{
                    "beat": In(self.beat_layout),
                    "load": In(1),
                    "count": In(index),
                    "vacate": In(1),
                },
                **{"job": In(Pass), "position": In(index), "last": In(1), "busy": Out(1)},
                **{"level": Out(LEVELS.bits), "updated": Out(1), "conflict": Out(1)},
                **{"winner": Out(index), "won": Out(1)},
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        plan = self.plan
        lanes = [Lane(plan, number) for number in range(plan.wire.nodes)]
        bus = {name: Signal(port.shape, name=f"bus_{name}") for name, port in plan.bus().items()}
        for number, lane in enumerate(lanes):
            m.submodules[f"lane{number}"] = lane
            m.d.comb += [getattr(lane, name).eq(signal) for name, signal in bus.items()]
            m.d.comb += lane.behind.eq(lanes[min(number + 1, len(lanes) - 1)].finished)
        m.d.comb += bus["position"].eq(self.position)

        job = _delays(m, self.job, "job", STAGES)
        last = _delays(m, self.last, "last", STAGES)
        m.d.comb += self.busy.eq(Cat(each != Pass.IDLE for each in job[1:]).any())

        position = _delays(m, self.position, "position", 2)
        by_rank = selected(Cat(lane.is_next for lane in lanes), range(len(lanes)))
        address = Signal.like(self.position, name="address")
        m.d.sync += address.eq(Mux(job[1] == Pass.CHOOSE, by_rank, position[1]))
        index = dict(enumerate(_delays(m, address, "index", STAGES - 2), 2))

        m.submodules.nodes = nodes = memory.Memory(
            shape=self.beat_layout, depth=len(lanes), init=[]
        )
        loader, fetched = nodes.write_port(), nodes.read_port()
        m.d.comb += [loader.addr.eq(self.count), loader.data.eq(self.beat), loader.en.eq(self.load)]
        m.d.comb += fetched.addr.eq(address)
        node = _delays(m, fetched.data.node, "node", 2)[1]
        m.d.sync += bus["node"].eq(Mux(self.load, self.beat.node, node))

        state = self._update(m, job, index, fetched.data.drive, lanes[0].finished)
        m.d.comb += [bus["activated"].eq(state.alive), bus["advance"].eq(job[4] != Pass.IDLE)]
        for product, factor in zip(bus["products"], plan.factors, strict=True):
            m.d.sync += product.eq(Mux(job[6] == Pass.IDLE, 0, _times(state.level, factor)))

        blocked = Cat(lane.blocks for lane in lanes).any()
        ending, choosing = job[6] == Pass.LAST_STEP, job[7] == Pass.CHOOSE
        m.d.sync += [
            bus["key"].eq(Cat(state.total, state.alive)),
            bus["index"].eq(Mux(self.load, self.count, Mux(choosing, index[7], index[6]))),
            bus["store_node"].eq(self.load),
            bus["store_key"].eq(ending),
            bus["compare"].eq(job[6] == Pass.RANK),
            bus["mark"].eq(ending & state.alive | choosing & ~blocked),
            bus["unmark"].eq((job[6] == Pass.STEP) | (job[6] == Pass.RANK)),
            # Also just before the first pass, in case a reset has left sums half made.
            bus["finish"].eq(last[7] & (job[7] != Pass.IDLE) | self.load),
            bus["vacate"].eq(self.vacate),
            self.conflict.eq((job[7] == Pass.LAST_STEP) & bus["key"][-1] & blocked),
        ]
        m.d.comb += [self.winner.eq(index[8]), self.won.eq((job[8] == Pass.CHOOSE) & bus["mark"])]
        return m

    def _update(
        self, m: Module, job: list[Signal], index: dict[int, Signal], drive: Value, inputs: Value
    ) -> data.View:
        """Stages 2 to 6, where a node's state is read, stepped and written. Returns the new one."""
        m.submodules.states = states = memory.Memory(
            shape=_STATE, depth=self.plan.wire.nodes, init=[]
        )
        reader, writer = states.read_port(), states.write_port()
        m.d.comb += reader.addr.eq(index[2])
        old = dict(enumerate(_delays(m, reader.data, "state", 4), 3))

        driven = Signal(shape_of(LEVELS + DRIVES), reset_less=True)
        raw = Signal(
            shape_of(LEVELS + DRIVES + (self.plan.sums >> self.plan.shift)), reset_less=True
        )
        activated = Signal(reset_less=True)
        m.d.sync += [
            driven.eq(old[3].level + drive),
            raw.eq(driven + inputs),
            self.level.eq(Mux(old[5].alive, saturate(raw, LEVELS), 0)),
            activated.eq(old[5].alive & (raw > THRESHOLD)),
        ]

        new = writer.data
        m.d.comb += [new.eq(old[6]), writer.addr.eq(index[6]), writer.en.eq(job[6] != Pass.IDLE)]
        with m.Switch(job[6]):
            with m.Case(Pass.PRIME):
                m.d.comb += [new.level.eq(START_LEVEL), new.total.eq(0), new.alive.eq(1)]
            with m.Case(Pass.STEP, Pass.LAST_STEP):
                m.d.comb += [new.level.eq(self.level), new.total.eq(old[6].total + self.level)]
                m.d.comb += self.updated.eq(1)
        with m.If(job[6] == Pass.LAST_STEP):
            m.d.comb += [new.level.eq(Mux(activated, self.level >> 1, 0)), new.alive.eq(activated)]
        return new


def _delays(m: Module, source: Signal, name: str, count: int) -> list[Signal]:
    """`source`, and then the same 1 to `count` - 1 clocks later."""
    chain = [source]
    for stage in range(1, count):
        chain.append(Signal(source.shape(), name=f"{name}{stage}"))
        m.d.sync += chain[-1].eq(chain[-2])
    return chain


def _times(level: Value, factor: int) -> Value:
    """A product by shifts and additions, so that no device needs a multiplier."""
    size = abs(factor)
    product = sum_tree(
        [level.shift_left(bit) for bit in range(size.bit_length()) if size >> bit & 1]
    )
    return -product if factor < 0 else product
