"""Puts packets back in order: each once, and none waited for long."""

from typing import Generic, TypeVar

PacketT = TypeVar("PacketT")

# Waiting for a missing packet uses up the shooter's time to react.
WAIT_S = 0.1
MOST_HELD = 8


class PacketOrder(Generic[PacketT]):
    def __init__(self, first_seq: int) -> None:
        self.next_seq = first_seq
        self.missing = 0
        self.ignored = 0  # repeated, or come after they were given up
        self._held: dict[int, tuple[float, PacketT]] = {}

    def add(self, seq: int, packet: PacketT, now_s: float) -> None:
        if seq < self.next_seq or seq in self._held:
            self.ignored += 1
        else:
            self._held[seq] = (now_s, packet)

    def due(self, now_s: float) -> list[PacketT]:
        packets = []
        while self._held:
            if self.next_seq not in self._held:
                oldest_s = min(arrived_s for arrived_s, _ in self._held.values())
                if now_s - oldest_s < WAIT_S and len(self._held) <= MOST_HELD:
                    break
                self.missing += min(self._held) - self.next_seq
                self.next_seq = min(self._held)
            packets.append(self._held.pop(self.next_seq)[1])
            self.next_seq += 1
        return packets
