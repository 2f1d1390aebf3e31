"""A small VCR with its remote control and monitor: the system that playback.puml describes."""

from enum import Enum

LOUDEST = 2


class Motor(Enum):
    STOPPED = "stopped"
    PLAYING = "playing"
    WINDING = "fast forward"


class Vcr:
    def __init__(self) -> None:
        self.is_on = False
        self.keys_control_sound = False
        self.motor = Motor.STOPPED
        self.volume = 1

    @property
    def shows_picture(self) -> bool:
        return self.motor is not Motor.STOPPED

    def switch_on(self) -> None:
        self.is_on = True

    def switch_off(self) -> None:
        self.is_on = False
        self.keys_control_sound = False
        self.motor = Motor.STOPPED

    def change_mode(self) -> None:
        if self.is_on:
            self.keys_control_sound = not self.keys_control_sound

    def play(self) -> None:
        if self._takes_tape_keys() and self.motor is Motor.STOPPED:
            self.motor = Motor.PLAYING

    def fast_forward(self) -> None:
        if self._takes_tape_keys() and self.motor is Motor.PLAYING:
            self.motor = Motor.WINDING

    def release(self) -> None:
        if self.motor is Motor.WINDING:
            self.motor = Motor.PLAYING

    def stop(self) -> None:
        if self._takes_tape_keys() and self.motor in (Motor.PLAYING, Motor.WINDING):
            self.motor = Motor.STOPPED

    def turn_volume(self, by: int) -> None:
        if self.keys_control_sound and self.shows_picture:
            self.volume = max(0, min(LOUDEST, self.volume + by))

    def _takes_tape_keys(self) -> bool:
        return self.is_on and not self.keys_control_sound
