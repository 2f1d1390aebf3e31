"""Ties the phrases that waypath writes to the VCR. New tests of the same model need nothing new here."""

from collections.abc import Callable

from behave import given, then, when
from behave.runner import Context

from vcr import Vcr

EVENTS: dict[str, Callable[[Vcr], None]] = {
    "Power.On": Vcr.switch_on,
    "Power.Off": Vcr.switch_off,
    "Remote.Mode": Vcr.change_mode,
    "Remote.Play": Vcr.play,
    "Remote.FastForward": Vcr.fast_forward,
    "Remote.Release": Vcr.release,
    "Remote.Stop": Vcr.stop,
    "Remote.VolumeUp": lambda vcr: vcr.turn_volume(1),
    "Remote.VolumeDown": lambda vcr: vcr.turn_volume(-1),
}


def states(vcr: Vcr) -> list[str]:
    """What can be seen of the VCR, in the model's words."""
    if not vcr.is_on:
        return ["Standby"]
    return [
        f"Remote: {'sound' if vcr.keys_control_sound else 'tape'} keys",
        f"VCR: {vcr.motor.value}",
        f"Monitor: {'picture' if vcr.shows_picture else 'blank'}",
    ]


@given('the system starts in "{state}"')
def start(context: Context, state: str) -> None:
    context.vcr = Vcr()
    check_state(context, state)


@when('"{event}" happens')
def send(context: Context, event: str) -> None:
    EVENTS[event](context.vcr)


@then('the state is "{state}"')
@then('the state is still "{state}"')
def check_state(context: Context, state: str) -> None:
    found = states(context.vcr)
    assert state in found, f"expected {state}, found {found}"


@then('the variable "{name}" is {value:d}')
def check_variable(context: Context, name: str, value: int) -> None:
    found = getattr(context.vcr, name)
    assert found == value, f"expected {name} to be {value}, found {found}"
