"""USB HID as a transport. The device is never reset or reconfigured: that locks some meters."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from wattbench.meters.driver import MeterError

REPORT_BYTES = 64
UsbIds = Sequence[tuple[int, int]]


def _hidapi() -> ModuleType:
    # On Linux the hidraw back end leaves the kernel's drivers attached, and its paths are files.
    return import_module("hidraw" if sys.platform == "linux" else "hid")


def attached(usb_ids: UsbIds) -> dict[str, tuple[int, int]]:
    """The paths of the attached devices that have one of these ids."""
    return {
        os_device["path"].decode(): ids
        for ids in usb_ids
        for os_device in _hidapi().enumerate(*ids)
    }


class HidDevice:
    def __init__(self, path: str | None, usb_ids: UsbIds, model: str) -> None:
        found = attached(usb_ids)
        if path is None and len(found) > 1:
            raise MeterError(
                f"{len(found)} {model} meters are attached; set `port` to one of {', '.join(found)}"
            )
        path = path or next(iter(found), "")
        # Requests go only to a device that is known to be such a meter.
        ids = found.get(os.path.realpath(path) if path.startswith("/") else path)
        if ids is None:
            raise MeterError(
                f"no {model} meter is attached{path and ' at ' + path}; plug in its PC port, "
                "and find it with `wattbench meter list`"
            )
        self._device = _hidapi().device()
        try:
            self._device.open_path(path.encode())
        except OSError as error:
            raise MeterError(
                f"cannot open {path}; if permission is missing, put this udev rule in "
                f'/etc/udev/rules.d/70-wattbench.rules and plug the meter in again: SUBSYSTEM=="'
                f'hidraw", ATTRS{{idVendor}}=="{ids[0]:04x}", ATTRS{{idProduct}}=="{ids[1]:04x}", '
                'GROUP="plugdev", MODE="0660"'
            ) from error

    def read(self, timeout: float) -> bytes:
        # To hidapi a timeout of 0 means for ever.
        return bytes(self._device.read(REPORT_BYTES, max(round(timeout * 1000), 1)))

    def write(self, data: bytes) -> None:
        report_id = b"\0"
        if self._device.write(report_id + data.ljust(REPORT_BYTES, b"\0")) < 0:
            raise MeterError("the meter takes no requests; plug it in again")

    def close(self) -> None:
        self._device.close()
