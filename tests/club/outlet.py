"""Reads a Lab Streaming Layer outlet of its own, and prints what came.

It runs in a network namespace with nothing but loopback: the configuration confines liblsl's
discovery, but an outlet's data port listens on every address whatever that says.
"""

import fcntl
import json
import socket
import struct
import threading
import time

import numpy as np
import pylsl

from quietmark.errors import Refusal
from quietmark.feed.lsl import open_outlet

SET_FLAGS, UP = 0x8914, 1
CONFIGURATION = """
[ports]
IPv6 = disable
[multicast]
ResolveScope = machine
ListenAddress = 127.0.0.1
MachineAddresses = {127.0.0.1}
AddressesOverride = {127.0.0.1}
[log]
level = -3
"""


def push(outlet):
    """Chunks of ten whose stamps wander by 15 ms, with a second's gap after the tenth."""
    outlet.wait_for_consumers(30)
    for chunk in range(20):
        stamp_s = 100 + 0.04 * chunk + 0.015 * (chunk % 2) + (chunk >= 10)
        outlet.push_chunk(np.tile([9.80665, 0, 0, np.pi, 0, chunk], (10, 1)), stamp_s)
        time.sleep(0.5 if chunk == 9 else 0.02)


def main():
    with socket.socket() as control:
        fcntl.ioctl(control, SET_FLAGS, struct.pack("16sH22x", b"lo", UP))
    pylsl.set_config_content(CONFIGURATION)
    info = pylsl.StreamInfo("pistol", "IMU", 6, 250, "double64", "test")
    info.set_channel_labels(["ax", "ay", "az", "gx", "gy", "gz"])
    info.set_channel_units(["m/s^2"] * 3 + ["rad/s"] * 3)
    outlet, found = pylsl.StreamOutlet(info), {"rows": []}
    try:
        open_outlet("pistol", None, None)
    except Refusal as refusal:
        found["refusal"] = str(refusal)
    source = open_outlet("pistol", ["gx", "gy", "6", "ax", "ay", "az"], None)
    threading.Thread(target=push, args=(outlet,), daemon=True).start()
    while len(found["rows"]) < 200:
        found["rows"] += next(source.packets).rows
    print(json.dumps(found | {"start": source.start}))


if __name__ == "__main__":
    main()
