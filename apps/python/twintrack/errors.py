"""The errors of the C++ library, with its messages."""


class Error(RuntimeError):
    """The base of the three errors below. A message names the place and the cause."""


class InputError(Error, ValueError):
    """A bad detector, method, option, event or file."""


class DeviceError(Error):
    """The device is absent or unusable, or has too little memory for any work."""


class OmittedEventError(Error):
    """Output was asked of an event that was not tracked."""
