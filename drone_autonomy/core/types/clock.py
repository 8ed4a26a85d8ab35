"""When a stamp that goes backwards is a new clock, as when a bag loops, and not a late one."""

JUMP_BACK_S = 1.0


def jumped_back(stamp_s: float, newest_s: float) -> bool:
    return stamp_s < newest_s - JUMP_BACK_S
