"""The UM24C, UM25C, UM34C and TC66."""

import struct

from wattbench.meters.drivers import tc66, um
from wattbench.meters.emulators.base import SerialEmulator


def um_frame(driver: str, volts: float, amps: float) -> bytes:
    model = um.MODEL_IDS[driver]
    volt_step, amp_step = um.STEPS[model]
    fields = round(volts / volt_step), round(amps / amp_step), round(volts * amps * 1000)
    body = struct.pack(">HHHIHH", model, *fields, 27, 81).ljust(um.FRAME_BYTES - 2, b"\0")
    return body + (bytes([0x80, um.um34c_checksum(body)]) if driver == "um34c" else um.TRAILER)


def tc66_frame(volts: float, amps: float) -> bytes:
    fields = round(volts * 1e4), round(amps * 1e5), round(volts * amps * 1e4)
    bodies = (struct.pack("<12s36xIII", b"pac1TC661.18", *fields), b"pac2", b"pac3")
    padded = (body.ljust(60, b"\0") for body in bodies)
    plain = b"".join(body + struct.pack("<I", tc66.crc16_modbus(body)) for body in padded)
    return tc66.cipher().encryptor().update(plain)


class Um(SerialEmulator):
    request = um.REQUEST

    def reply(self) -> bytes:
        return um_frame(self.settings.driver, self.volts, self.amps)


class Tc66(SerialEmulator):
    request = tc66.REQUEST

    def reply(self) -> bytes:
        return tc66_frame(self.volts, self.amps)
