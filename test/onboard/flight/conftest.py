import pytest


@pytest.fixture(params=["px4", "ardupilot"])
def stack(request):
    return request.param


@pytest.fixture(params=[True, False], ids=["gimbal", "fixed"])
def gimbal(request):
    return request.param
