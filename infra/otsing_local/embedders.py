from otsing.connections import Connections
from otsing_local.step_calls import StepCalls


class Embedders(StepCalls):
    def __init__(self, connections: Connections, count: int) -> None:
        super().__init__(connections, ["embed"], count)
